import { type Model, SCORE_UNITS, type Term } from '../crowd/model.js'
import { InputError, quote } from '../errors.js'
import type { Feature } from '../features/feature.js'
import { crossesSql } from './crosses.js'
import { isEligibleSql } from './eligibility.js'
import type { Field } from './fields.js'
import type { Rows } from './job.js'
import type { Spellings } from './spellings.js'
import { Steps, sqlNumber, sumOf } from './sql.js'
import { type TagList, Tags } from './tags.js'
import { binsPart, categoryPart, numberPart, type Part, vectorPart } from './terms.js'

/** An audience's model, and its place among the standings of the view lookalike_judged. */
export interface Contender {
  model: Model
  place: number
}

function sortTerms(
  models: Model[],
  fields: Map<string, Field>,
  spelled: Map<string, Spellings>,
): { parts: Map<number, Part>; lists: TagList[] } {
  const parts = new Map<number, Part>()
  const lists: TagList[] = []
  models[0].terms.forEach((term, i) => {
    const { column } = term
    const feature = models[0].features.find((each) => each.column === column) as Feature
    const source = { name: `_lk${i}`, field: fields.get(column) as Field, feature }
    const spellings = spelled.get(column) as Spellings
    const same = <Kind extends Term>(_: Kind): Kind[] => models.map((model) => model.terms[i] as Kind)
    if (term.shape === 'number') parts.set(i, numberPart(same(term), source))
    else if (term.shape === 'bins') parts.set(i, binsPart(same(term), source))
    else if (term.shape === 'category') parts.set(i, categoryPart(same(term), source, spellings))
    else if (term.shape === 'vector') parts.set(i, vectorPart(same(term), source))
    else if (term.shape === 'tags') lists.push({ ...source, terms: same(term), spellings })
    else
      throw new InputError(
        `Spark cannot score column ${quote(column)}, of shape ${(term satisfies never as Term).shape}. Use --engine local.`,
      )
  })
  return { parts, lists }
}

/** Adds the step that joins the parts' lookups, and sums their lanes. */
function addLanes(steps: Steps, name: string, parts: Part[], lanes: string[][], carried: string[], rest = ''): void {
  const lookups = parts.flatMap((part) => part.lookup ?? [])
  const sums = lanes.map(
    (earlier, lane) => `${sumOf([...earlier, ...parts.map((part) => part.lanes[lane])])} AS lane${lane}`,
  )
  const joins = lookups.map(({ table, on }) => `LEFT JOIN ${table.view} ON ${on}`)
  steps.add(
    name,
    ['id', ...carried, ...sums],
    [...joins, rest].filter(Boolean).join('\n'),
    lookups.map(({ table }) => table.view),
  )
}

function fitsOf(models: Model[], crosses: string[][]): string[] {
  const norm = `lane0 + ${sqlNumber(models[0].damping)}`
  let lane = 0
  const fits = models.map(({ personas }, k) => {
    const own = personas.map(
      ({ slope, intercept }) => `lane${++lane} * inverse_norm * ${sqlNumber(slope)} + ${sqlNumber(intercept)}`,
    )
    return `${sumOf([`greatest(${own.join(', ')}, double('-inf'))`, ...crosses[k]])} AS fit${k}`
  })
  return [`IF(${norm} > 0, 1 / sqrt(${norm}), NULL) AS inverse_norm`, ...fits]
}

/** `admits` of src/scan/contest.ts, and `scoreOf`. A user with several rows keeps the best. */
function scoresOf(models: Model[], disjoint: boolean): string[] {
  return models.map(({ spread }, k) => {
    const rivals = disjoint ? [...models.keys()].filter((j) => j !== k) : []
    const admitted = [
      `eligible${k}`,
      ...rivals.map((j) => `NOT (eligible${j} AND fit${j} ${j < k ? '>=' : '>'} fit${k})`),
    ]
    const score = `least(greatest(0.5D + ${sqlNumber(0.5 * spread)} * fit${k}, 0D), 1D)`
    return `max(IF(${admitted.join(' AND ')}, CAST(floor(${score} * ${SCORE_UNITS} + 0.5D) AS INT), NULL)) AS score${k}`
  })
}

/** The query for each eligible user's id and scores, in millionths, and the small tables that it joins. */
export function scoresSql(
  contenders: Contender[],
  disjoint: boolean,
  fields: Map<string, Field>,
  spellings: Map<string, Spellings>,
): { query: string; tables: Rows[] } {
  const models = contenders.map(({ model }) => model)
  const { parts: byTerm, lists } = sortTerms(models, fields, spellings)
  const parts = [...byTerm.values()]
  const crosses = crossesSql(models)
  const keys = [...crosses.keys.keys()]
  const keyCells = [...crosses.keys].map(([name, term]) => `${byTerm.get(term)?.key} AS ${name}`)
  const tags = lists.length ? new Tags(lists) : undefined
  const lanes = Array.from({ length: 1 + models.flatMap((model) => model.personas).length }, (_, lane) => `lane${lane}`)
  const flags = models.map((_, k) => `eligible${k}`)
  const conditions = contenders.map(({ place }) => isEligibleSql(place))

  const steps = new Steps('lookalike_judged')
  const cells = [
    ...conditions.map((condition, k) => `${condition} AS ${flags[k]}`),
    ...parts.flatMap((part) => part.cells),
  ]
  steps.add('cells', ['_lk_id AS id', ...cells, ...(tags?.cells ?? [])], `WHERE ${conditions.join(' OR ')}`)
  addLanes(
    steps,
    'looked_up',
    parts,
    lanes.map(() => []),
    [...flags, ...keyCells, ...(tags?.joined ?? [])],
    tags && 'DISTRIBUTE BY id',
  )
  const listParts =
    tags?.add(
      steps,
      [...flags, ...keys, ...lanes],
      [...crosses.ofLists].map(([name, sum]) => `${sum} AS ${name}`),
    ) ?? []
  if (tags) {
    steps.add('list_cells', ['*', ...listParts.flatMap((part) => part.cells)])
    addLanes(
      steps,
      'with_lists',
      listParts,
      lanes.map((lane) => [lane]),
      [...flags, ...keys, ...crosses.ofLists.keys()],
    )
  }
  steps.add('fits', ['id', ...flags, ...fitsOf(models, crosses.trees)])
  steps.add('scores', ['id', ...scoresOf(models, disjoint)], 'GROUP BY id')
  const lookups = [...parts, ...listParts].flatMap((part) => part.lookup?.table ?? [])
  return { query: String(steps), tables: [...lookups, ...(tags?.tables ?? [])] }
}
