import { toLabel } from './category.js'
import type { Kind } from './feature.js'

export const tags: Kind = {
  shape: 'tags',
  toLabel,
  split: (feature) => (cell) => ({ items: cell.split(feature.separator ?? '|') }),
}
