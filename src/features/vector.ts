import { BadRow } from '../errors.js'
import type { Feature, Kind } from './feature.js'
import { toNumber } from './number.js'

export const vector: Kind = {
  shape: 'vector',
  toNumber,
  split: (feature) => (cell) => ({
    items: cell
      .trim()
      .replace(/^\[|\]$/g, '')
      .split(feature.separator ?? ','),
  }),
}

export function wrongLength({ column, length }: Feature, position: number, found: number): BadRow {
  return new BadRow(
    column,
    position,
    `the vector has ${found} numbers, and the others have ${length}. Correct it, or --ignore the column.`,
  )
}
