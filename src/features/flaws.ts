// Why a column of any kind may say nothing about who is like whom.
import { isCounterName } from './names.js'
import { PROBE } from './tally.js'

export const NO_VALUES = 'no values'
export const CONSTANT = 'the same for every user'
export const UNIQUE = 'nearly unique per user'

/** In fewer rows, values are often all distinct by chance. */
export const ENOUGH_ROWS = 20
const NEARLY_ALL = 0.9
/** A counter may have gaps where rows were deleted. */
const WIDEST_COUNTER = 1.5

/** Whether nearly all values differ. `valueAt` gives nothing for a missing one. */
export function isNearlyUnique(rows: number, valueAt: (row: number) => unknown): boolean {
  const seen = new Set<unknown>()
  let present = 0
  for (let row = 0; row < rows; row++) {
    const value = valueAt(row)
    if (value === undefined) continue
    seen.add(value)
    // Repeats only grow more common as the rows go on.
    if (++present > PROBE && seen.size <= NEARLY_ALL * present) return false
  }
  return present >= ENOUGH_ROWS && seen.size > NEARLY_ALL * present
}

/** Seconds since 1970, or thousandths, millionths or billionths of them, from 1990 to 2040. */
function isMoment(value: number): boolean {
  return [1, 1e3, 1e6, 1e9].some((unit) => value > 6.3e8 * unit && value < 2.2e9 * unit)
}

/** Why numbers measure nothing, if they are whole and all distinct. `valueAt` gives NaN for a missing one. */
export function serialFlaw(
  rows: number,
  valueAt: (row: number) => number,
  column: string,
  baseRows: number,
): string | undefined {
  const seen = new Set<number>()
  let [least, most, last, repeats] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, Number.NaN, 0]
  for (let row = 0; row < rows; row++) {
    const value = valueAt(row)
    if (!Number.isFinite(value)) continue
    // The rows of a repeated id are adjacent, and may be copies.
    if (!Number.isInteger(value) || (seen.has(value) && (value !== last || ++repeats > ENOUGH_ROWS + seen.size / 4)))
      return undefined
    seen.add(value)
    last = value
    least = Math.min(least, value)
    most = Math.max(most, value)
  }
  if (seen.size > 1 && isCounterName(column)) return 'a row counter'
  if (seen.size < ENOUGH_ROWS) return undefined
  // Measurements within so narrow a range would have given ten repeats by chance.
  const span = most - least + 1
  if (span <= WIDEST_COUNTER * baseRows && seen.size ** 2 >= 20 * span) return 'a row counter'
  const isSerial = least >= 1e9 && most < 10 * least && !(isMoment(least) && isMoment(most))
  return isSerial ? `${UNIQUE}, like an account or phone number` : undefined
}
