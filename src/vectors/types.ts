/** An array or a typed array of finite numbers. */
export type Vector = ArrayLike<number>

/** Vectors of one length: a list of them, or their numbers end to end with `columns` in each. */
export type Rows = readonly Vector[] | { values: Vector; columns: number }

/** A row that a search found. */
export interface Match {
  /** Its position among the rows, from 0. */
  row: number
  /** From -1 to 1. */
  cosine: number
}
