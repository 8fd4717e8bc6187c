import type { Model } from '../crowd/model.js'
import { countBelow } from '../table/arrays.js'
import { hasRow, type RowSet } from '../table/row-set.js'

/** Who may be in an audience. */
export interface Eligibility {
  /** Rows that may not. Audiences share these sets where they can. */
  barred: RowSet[]
  /** The rows of its seeds, ascending, unless they are let in. */
  seedRows: Int32Array
}

/** An audience to fill. */
export interface Entry extends Eligibility {
  model: Model
  size: number
  /** The least score to keep, in millionths. */
  floor: number
}

export function isEligible({ barred, seedRows }: Eligibility, row: number): boolean {
  for (const set of barred) if (hasRow(set, row)) return false
  return seedRows[countBelow(seedRows, row)] !== row
}

/**
 * Whether audience `k` may take a row. Under `disjoint`, only the best fit among those that the row is eligible for
 * may, and of equal fits the earlier audience.
 */
export function admits(
  entries: Entry[],
  disjoint: boolean,
  k: number,
  row: number,
  fitOf: (audience: number) => number,
): boolean {
  if (!isEligible(entries[k], row)) return false
  if (!disjoint) return true
  const own = fitOf(k)
  return !entries.some((rival, j) => (j < k ? fitOf(j) >= own : fitOf(j) > own) && isEligible(rival, row))
}
