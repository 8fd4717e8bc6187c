import type { AudiencePlan, Plan } from '../config/plan.js'
import type { Seed } from '../crowd/method.js'
import { InputError, quote } from '../errors.js'
import { encode, encodeFrame } from '../features/encode.js'
import type { Feature } from '../features/feature.js'
import type { Run, Warning } from '../run.js'
import { gather, takeUsers, type Users } from '../scan/gather.js'

import { inColumn } from '../table/bad-values.js'
import { naturalReading, type Reading } from '../table/collector.js'
import { idLikeColumns } from '../table/id-column.js'
import { IdIndex } from '../table/id-index.js'
import { hashOrder, type Ids, idCount, idText, joinIds } from '../table/ids.js'
import { openTable } from '../table/open.js'
import { type NumberSeries, seriesOf } from '../table/series.js'
import { type Column, findColumn, listColumns, placeOf, requireColumn, type Table } from '../table/table.js'
import { countOf, formatCount } from '../wording.js'

/** A seed file, before the base has been read. */
export interface SeedFile {
  table: Table
  /** The column that its users are matched on, if it has one. */
  matchedOn?: string
  /** One for each of its rows, as the base spells them; none without such a column. */
  ids: Ids
  /** One for each of its rows. */
  weights?: Float64Array
}

async function readWeights(table: Table, name: string, run: Run): Promise<Float64Array> {
  const column = requireColumn(table, name, '--seed-weight')
  const { frame } = await gather(table, { readings: [naturalReading(column)] }, run)
  const feature: Feature = { column: column.name, kind: 'number', weight: 1 }
  const { values, offsets } = inColumn(table, table.parts, column.name, () =>
    encode(feature, seriesOf(frame, column.name)),
  ) as NumberSeries
  const bad = offsets ? 0 : values.findIndex((weight) => !(weight >= 0))
  if (bad >= 0)
    throw new InputError(
      `${placeOf(table, bad)}, column ${quote(column.name)}: a seed's weight must be a number of 0 or more.`,
    )
  return values
}

/** `id` is the name of the base's id column. */
export async function openSeed(
  { seed, seed_weight }: AudiencePlan,
  id: string,
  plan: Plan,
  run: Run,
): Promise<SeedFile> {
  const table = await openTable(seed.file, { option: '--seed', encoding: plan.encoding, listHeaders: [id] }, run)
  if (!table.rows) throw new InputError(`The seed ${table.name} has no rows. Check the export.`)
  const idLike = table.columns.length === 1 ? table.columns : idLikeColumns(table)
  const column = findColumn(table, id) ?? (idLike.length === 1 ? idLike[0] : undefined)
  const matchedOn = column?.nesting === 'none' ? column.name : undefined
  const ids = matchedOn === undefined ? joinIds([]) : (await gather(table, { id: matchedOn }, run)).ids
  return { table, matchedOn, ids, weights: seed_weight ? await readWeights(table, seed_weight, run) : undefined }
}

/** A seed with its features, and how it came by them. */
export interface ResolvedSeed extends Seed {
  way: 'list' | 'tag table'
  matchedOn?: string
  /** Distinct users in the file, and how many of them are in the base. */
  listed: number
  found: number
  warnings: Warning[]
}

/** What the base says of a seed. */
export interface SeedSearch {
  /** The table that `found` and `sample` were gathered from, and the base's name. */
  table: Table
  baseName: string
  found: Users
  sample: Users
  features: Feature[]
  readings: Reading[]
}

const FEW_SEEDS = 100

function examples(ids: Ids): string {
  return Array.from({ length: Math.min(idCount(ids), 3) }, (_, i) => quote(idText(ids, i))).join(', ')
}

async function ownRows(
  { table: stored, ids, weights }: SeedFile,
  distinct: Int32Array,
  { features, readings }: SeedSearch,
  run: Run,
): Promise<Seed> {
  const pictures = features.filter(({ kind }) => kind === 'image')
  const table = pictures.length
    ? await (await import('../features/pictures.js')).withPictures(stored, pictures, run)
    : stored
  const own = features.map(({ column }) => {
    const base = readings.find((reading) => reading.column.name === column) as Reading
    const mine = findColumn(table, column) as Column
    if (
      mine.unsupported ||
      (mine.nesting !== 'none' &&
        !['tags', 'text', 'vector', 'image'].includes(features.find((f) => f.column === column)?.kind ?? ''))
    ) {
      throw new InputError(
        `${table.name}: column ${quote(mine.name)} is not of the same type as in the base. Export both alike, or give only the ids.`,
      )
    }
    return base.as === 'text' && mine.type !== 'float' ? { column: mine, as: base.as } : naturalReading(mine)
  })
  const all = { ...(await gather(table, { readings: own }, run)), ids }
  const isFirst = new Set(distinct)
  const order = idCount(ids)
    ? hashOrder(ids).filter((i) => isFirst.has(i) || ids.offsets[i] === ids.offsets[i + 1])
    : all.rows
  const users = takeUsers(all, order)
  const encoded = encodeFrame(
    features.map((feature, i) => ({ ...feature, column: own[i].column.name })),
    users.frame,
    table,
    users.rows,
  )
  const frame = new Map(features.map(({ column }, i) => [column, seriesOf(encoded, own[i].column.name)]))
  return {
    frame,
    rows: order.length,
    ids: idCount(ids) ? users.ids : undefined,
    weights: weights && Float64Array.from(order, (i) => weights[i]),
  }
}

function baseRows({ table, ids, weights, matchedOn }: SeedFile, index: IdIndex, search: SeedSearch): Seed {
  const { found, features, baseName } = search
  if (matchedOn === undefined) {
    const lacking = features
      .filter(({ column }) => !findColumn(table, column))
      .map(({ column }) => ({ name: column }) as Column)
    throw new InputError(
      `The seed ${table.name} has no id column, and as a tag table it lacks ${listColumns({ columns: lacking })}. Add one or the other. Its columns are ${listColumns(table)}.`,
    )
  }
  if (!found.rows.length) {
    throw new InputError(
      `No id of the seed ${table.name} is in the base ${baseName}. The seed has ids like ${examples(ids)}, and the base like ${examples(search.sample.ids)}. Check --base and --id.`,
    )
  }
  return {
    frame: encodeFrame(features, found.frame, search.table, found.rows),
    rows: found.rows.length,
    ids: found.ids,
    weights: weights && Float64Array.from(found.rows, (_, i) => weights[index.find(found.ids, i)]),
  }
}

/** A file that has every feature column is a tag table, and its own rows are used. Any other is a list of the base's users. */
export async function resolveSeed(file: SeedFile, search: SeedSearch, run: Run): Promise<ResolvedSeed> {
  const index = new IdIndex(file.ids)
  const isTagTable = search.features.every(({ column }) => findColumn(file.table, column))
  const seed = isTagTable ? await ownRows(file, index.firsts, search, run) : baseRows(file, index, search)
  if (seed.weights && !seed.weights.some((weight) => weight > 0)) {
    throw new InputError(`Every seed in ${file.table.name} has a weight of 0. Check --seed-weight.`)
  }
  const listed = isTagTable ? seed.rows : index.firsts.length
  const found = new IdIndex(search.found.ids).firsts.length
  const warnings: Warning[] = []
  if (!isTagTable && found < listed / 2) {
    warnings.push({
      code: 'few_seeds_found',
      message: `Only ${formatCount(found)} of the seed's ${countOf(listed, 'user')} are in the base.`,
    })
  }
  if (seed.rows < FEW_SEEDS) {
    warnings.push({
      code: 'small_seed',
      message: `The seed has ${countOf(seed.rows, 'user')}. Under ${FEW_SEEDS} seeds say little about a crowd.`,
    })
  }
  return { ...seed, way: isTagTable ? 'tag table' : 'list', matchedOn: file.matchedOn, listed, found, warnings }
}
