// Guesses one column's kind from its sampled values. Only values count, never how a file stores them.
import { type NumberSeries, rowCount, type Series, type TextSeries } from '../table/series.js'
import type { Column } from '../table/table.js'
import { normalise } from './category.js'
import type { Feature, Items } from './feature.js'
import { areVectors, splitCells, tagSpellingOf, vectorCells } from './lists.js'
import { isNoQuantity } from './missing.js'
import { isCodeName, isCounterName } from './names.js'
import { readNumber } from './number.js'
import { personalValues } from './personal.js'
import { decimalMarkOf, isDate, labelFormatOf } from './spelling.js'
import { count, listsOf, PROBE, probeOf, type Tally, total } from './tally.js'

export interface Guess {
  kind: Feature['kind']
  /** Why it has that kind. */
  reason: string
  /** Why it should be no feature, unless the config gives it a kind. */
  flaw?: string
  /** Its values identify people. */
  personal?: true
}

const VECTOR_PROBE = 50
/** In fewer rows, values are often all distinct by chance. */
const ENOUGH_ROWS = 20
const NEARLY_ALL = 0.9
const EMPTY: Guess = { kind: 'category', reason: 'no values', flaw: 'no values' }
const CONSTANT = 'the same for every user'
const UNIQUE = 'nearly unique per user'

/** Seconds since 1970, or thousandths or millionths of them, from 1990 to 2040. */
function isMoment(value: number): boolean {
  return [1, 1e3, 1e6, 1e9].some((unit) => value > 6.3e8 * unit && value < 2.2e9 * unit)
}

/** Why whole numbers that are all distinct measure nothing. */
function serialFlaw(values: Float64Array, column: string, baseRows: number): string | undefined {
  // The first repeat nearly always comes within a few hundred rows.
  const first = values.subarray(0, 4 * PROBE)
  if (!first.every(Number.isInteger) || new Set(first).size < first.length) return undefined
  const [least, most] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))]
  if (isCounterName(column) || (values.length >= ENOUGH_ROWS && most - least < baseRows)) return 'a row counter'
  const isSerial =
    values.length >= ENOUGH_ROWS && least >= 1e9 && most < 10 * least && !(isMoment(least) && isMoment(most))
  return isSerial ? `${UNIQUE}, like an account or phone number` : undefined
}

function guessNumbers(values: Float64Array, { name }: Column, baseRows: number): Guess {
  const isSame = values.every((value) => Object.is(value, values[0]))
  if (isSame && !Number.isFinite(values[0])) return EMPTY
  const head = values.subarray(0, PROBE).filter(Number.isFinite)
  const mayBeSerial = head.length && head.every(Number.isInteger) && new Set(head).size === head.length
  const serial = mayBeSerial ? serialFlaw(values.filter(Number.isFinite), name, baseRows) : undefined
  return { kind: 'number', reason: 'numbers', flaw: isSame ? CONSTANT : serial }
}

function guessLabels(tally: Tally, rows: number, reason: string): Guess {
  const present = total(tally)
  const isConstant = present === rows && tally.size < PROBE && new Set(Array.from(tally.keys(), normalise)).size === 1
  const isUnique = present >= ENOUGH_ROWS && tally.size > NEARLY_ALL * present
  const isProse =
    isUnique &&
    probeOf(tally).filter((text) => /\S+ \S+ \S+ |\p{sc=Han}{6}/u.test(text)).length > Math.min(tally.size, PROBE) / 2
  const unique = isProse ? `${UNIQUE}; to use its words, give it the kind text` : UNIQUE
  return { kind: 'category', reason, flaw: isConstant ? CONSTANT : isUnique ? unique : undefined }
}

/** Whether one list is that of all users, some lists are known to recur, or neither is known. */
type Shared = 'all' | 'recurring' | 'unknown'

function guessTags(lists: Items[], reason: string, shared: Shared): Guess {
  const tally: Tally = new Map()
  for (const { items } of lists) for (const item of items) if (item.trim()) count(tally, item.trim())
  if (!tally.size) return EMPTY
  // Even a vocabulary of millions has its favourites, so only lists that share no tag at all are of ids.
  const isUnique = shared === 'unknown' && lists.length >= ENOUGH_ROWS && tally.size === total(tally)
  return {
    kind: 'tags',
    reason,
    flaw: shared === 'all' ? CONSTANT : isUnique ? UNIQUE : undefined,
    ...personalValues(probeOf(tally)),
  }
}

/** Stray text among numbers is a mistake to report. Much of it, or much variety, makes the column one of labels. */
function nearlyAll(tally: Tally, passes: (text: string) => boolean): boolean {
  const head = probeOf(tally).filter((text) => !isNoQuantity(text))
  if (head.filter(passes).length <= head.length / 2) return false
  const [good, bad] = [
    { rows: 0, values: 0 },
    { rows: 0, values: 0 },
  ]
  for (const [text, times] of tally) {
    const side = passes(text) ? good : isNoQuantity(text) ? undefined : bad
    if (!side) continue
    side.rows += times
    side.values++
  }
  const isRare = bad.rows <= Math.max(1, 0.02 * good.rows) && good.values >= 2 * bad.values
  return isRare || (bad.values <= 3 && good.values >= ENOUGH_ROWS && good.rows > bad.rows)
}

function guessCells(series: TextSeries, tally: Tally, column: Column, baseRows: number): Guess {
  const rows = rowCount(series)
  const cells = probeOf(tally)
  if (cells.every(isNoQuantity) && !tally.has('NA') && !cells.some((cell) => /^(none|nil|无)$/i.test(cell)))
    return EMPTY
  const personal = personalValues(cells)
  if (personal) return { kind: 'category', reason: 'text', ...personal }
  const isTruth =
    labelFormatOf(tally, column.name) === 'boolean' && cells.some((cell) => /\p{L}/u.test(cell) && !isNoQuantity(cell))
  if (isTruth) return guessLabels(tally, rows, 'yes or no')
  const decimal = decimalMarkOf(tally) ?? '.'
  const isNumber = (text: string): boolean =>
    (readNumber(text, decimal) ?? readNumber(text, decimal === '.' ? ',' : '.')) !== undefined
  if (nearlyAll(tally, isNumber)) {
    if (total(tally, (text) => /^(="|')?0\d+"?$/.test(text)))
      return guessLabels(tally, rows, 'codes with leading zeros')
    const parsed = series.labels.map((text) => readNumber(text.trim(), decimal) ?? Number.NaN)
    if (isCodeName(column.name) && areCodes(parsed)) return guessLabels(tally, rows, CODES)
    const values = new Float64Array(rows)
    for (let i = 0; i < rows; i++) values[i] = series.codes[i] < 0 ? Number.NaN : parsed[series.codes[i]]
    return guessNumbers(values, column, baseRows)
  }
  const isConstant = tally.size === 1 && total(tally) === rows
  if (!/version|版本/i.test(column.name) && nearlyAll(tally, isDate))
    return { kind: 'date', reason: 'dates', flaw: isConstant ? CONSTANT : undefined }
  return (
    guessListCells(cells, isConstant ? 'all' : tally.size < total(tally) ? 'recurring' : 'unknown') ??
    guessLabels(tally, rows, 'text that repeats')
  )
}

function guessListCells(cells: string[], shared: Shared): Guess | undefined {
  if (areVectors(vectorCells(cells.slice(0, VECTOR_PROBE))))
    return { ...VECTORS, flaw: shared === 'all' ? CONSTANT : undefined }
  const spelling = tagSpellingOf(cells, {})
  const lists = spelling?.separator ? `lists separated by ${JSON.stringify(spelling.separator)}` : 'lists'
  return spelling && guessTags(splitCells(cells, spelling), spelling.format ? `${lists}, with weights` : lists, shared)
}

const CODES = 'whole numbers, under a name that marks them as codes'
const VECTORS: Guess = { kind: 'vector', reason: 'lists of numbers, of one length' }

function areCodes(values: ArrayLike<number>): boolean {
  return Array.prototype.every.call(values, (value: number) => Number.isNaN(value) || Number.isInteger(value))
}

function guessStored({ values }: NumberSeries, column: Column, baseRows: number): Guess {
  const guess = guessNumbers(values, column, baseRows)
  if (guess === EMPTY) return guess
  if (column.type === 'date' || column.type === 'timestamp')
    return { kind: 'date', reason: 'dates', flaw: guess.flaw === CONSTANT ? CONSTANT : undefined }
  if (!isCodeName(column.name) || !areCodes(values)) return guess
  const tally: Tally = new Map()
  for (const value of values) if (!Number.isNaN(value)) count(tally, String(value))
  return guessLabels(tally, values.length, CODES)
}

function guessLists(series: Series, column: Column): Guess {
  const isList = column.nesting === 'list'
  if (isList && areVectors(listsOf(series, VECTOR_PROBE), series.type === 'number')) return VECTORS
  const lists = listsOf(series, PROBE)
  const alike = (some: Items[]): boolean => some.every(({ items }) => items.join() === lists[0].items.join())
  const rows = rowCount(series)
  const all = isList && alike(lists) ? listsOf(series, rows) : []
  return guessTags(lists, isList ? 'lists' : 'tags with weights', all.length === rows && alike(all) ? 'all' : 'unknown')
}

/** `tally` is that of a column of text cells. */
export function guessKind(series: Series, tally: Tally, column: Column, baseRows: number): Guess {
  if (series.offsets) return guessLists(series, column)
  if (series.type === 'number') return guessStored(series, column, baseRows)
  return guessCells(series, tally, column, baseRows)
}
