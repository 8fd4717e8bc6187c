import type { AudiencePlan, BaseOptions } from '../config/plan.js'
import { InputError, quote } from '../errors.js'
import { encodeFrame } from '../features/encode.js'
import { settled } from '../features/settle.js'
import { tallyOf } from '../features/tally.js'
import type { Run } from '../run.js'
import { gather } from '../scan/gather.js'
import { naturalReading } from '../table/collector.js'
import { idLikeColumns } from '../table/id-column.js'
import { IdIndex } from '../table/id-index.js'
import { type Ids, idCount, joinIds } from '../table/ids.js'
import { openTable } from '../table/open.js'
import { type NumberSeries, seriesOf } from '../table/series.js'
import { type Column, findColumn, placeOf, requireColumn, type Table } from '../table/table.js'

/** A seed file, before the base has been read. */
export interface SeedFile {
  table: Table
  /** What its users are matched on, if it has anything to match. */
  matchedOn?: string
  /** Its users, as the base spells them. */
  ids: Ids
  /** The file's row for each id, where the ids were looked up in the base. Otherwise there is an id for each row. */
  rowOfId?: Int32Array
  /** How many users it names. */
  listed: number
  /** One for each of its rows. */
  weights?: Float64Array
}

export type SeedOptions = Pick<AudiencePlan, 'seed' | 'seed_weight' | 'region'>

async function readWeights(table: Table, name: string, run: Run): Promise<Float64Array> {
  const column = requireColumn(table, name, '--seed-weight')
  const { frame, rows } = await gather(table, { readings: [naturalReading(column)] }, run)
  const series = seriesOf(frame, column.name)
  const feature = settled(
    { column: column.name, kind: 'number', weight: 1 },
    { series, tally: tallyOf(series), table: table.name },
    {},
  )
  const { values, offsets } = seriesOf(encodeFrame([feature], frame, table, rows), column.name) as NumberSeries
  const bad = offsets ? 0 : values.findIndex((weight) => !(weight >= 0))
  if (bad < 0) return values
  throw new InputError(
    `${placeOf(table, bad)}, column ${quote(column.name)}: a seed's weight must be a number of 0 or more. Correct it, or leave the row out.`,
  )
}

/** The column with the base's id, else the only one named like an id, else the only one. */
function idColumnOf(table: Table, id: string): Column | undefined {
  const likely = table.columns.length === 1 ? table.columns : idLikeColumns(table)
  const column = findColumn(table, id) ?? (likely.length === 1 ? likely[0] : undefined)
  return column?.nesting === 'none' && !column.unsupported ? column : undefined
}

/** A seed that is cut from a long base is reshaped as the base is. */
async function inBaseShape(table: Table, id: string, { long, long_weight }: BaseOptions, run: Run): Promise<Table> {
  const column = idColumnOf(table, id)
  const tag = long && findColumn(table, long[0])
  if (!long || !tag || table.columns.length === 1) return table
  if (column && [...long, long_weight ?? []].flat().every((name) => findColumn(table, name)))
    return (await import('../table/long.js')).widened(table, column, { long, long_weight }, run)
  throw new InputError(
    `The seed ${table.name} has the column ${quote(tag.name)}, but not the id and all that --long and --long-weight name. Export it like the base, or give only the ids.`,
  )
}

/** `id` is the name of the base's id column. */
export async function openSeed(audience: SeedOptions, id: string, options: BaseOptions, run: Run): Promise<SeedFile> {
  const { seed, seed_weight } = audience
  const listHeaders = [id, ...Object.keys(seed.match ?? {}), ...(seed_weight ? [seed_weight] : [])]
  const stored = await openTable(seed.file, { option: '--seed', encoding: options.encoding, listHeaders }, run)
  if (!stored.rows) throw new InputError(`The seed ${stored.name} has no rows. Check the export.`)
  const table = await inBaseShape(stored, id, options, run)
  const weights = seed_weight ? await readWeights(table, seed_weight, run) : undefined
  const column = idColumnOf(table, id)
  const ids = column ? (await gather(table, { id: column.name }, run)).ids : joinIds([])
  const matchedOn = column?.name === 'column1' ? id : column?.name
  return { table, matchedOn, ids, listed: idCount(ids) ? new IdIndex(ids).firsts.length : table.rows, weights }
}
