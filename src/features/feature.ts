/** A column in use, and all that is needed to read it. Plain JSON, and part of the Model. */
export interface Feature {
  column: string
  kind: 'number' | 'date' | 'category' | 'tags' | 'vector'
  /** Multiplies the column's block of the user's vector. */
  weight: number
  scale?: 'standard' | 'none'
  /** Values that stand for a missing one. */
  missing?: (number | string)[]
  /** Between the tags in a cell of text. */
  separator?: string
  /** How many numbers a vector has. */
  length?: number
}

/** The items of one cell. */
export interface Items {
  items: string[]
  weights?: number[]
}

/**
 * How a kind of column reads text. Columns that are stored as numbers or lists need none of it.
 * Each function may throw BadValue.
 */
export type Kind =
  | { shape: 'number'; toNumber: ToNumber }
  | { shape: 'category'; toLabel: ToLabel }
  | { shape: 'tags'; toLabel: ToLabel; split: Split }
  | { shape: 'vector'; toNumber: ToNumber; split: Split }

/** NaN is missing. */
export type ToNumber = (feature: Feature) => (text: string) => number
/** The one spelling of a value; null is missing. */
export type ToLabel = (feature: Feature) => (text: string) => string | null
export type Split = (feature: Feature) => (cell: string) => Items
