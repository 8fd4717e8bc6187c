/** A bit for each row of a table, in memory that all threads share. */
export type RowSet = Int32Array

export function emptyRowSet(rows: number): RowSet {
  return new Int32Array(new SharedArrayBuffer(Math.ceil(rows / 32) * 4))
}

export function addRow(set: RowSet, row: number): void {
  Atomics.or(set, row >>> 5, 1 << row)
}

export function hasRow(set: RowSet, row: number): boolean {
  return (set[row >>> 5] & (1 << row)) !== 0
}

export function sizeOf(set: RowSet): number {
  let size = 0
  for (let i = 0; i < set.length; i++) for (let word = set[i]; word; word &= word - 1) size++
  return size
}
