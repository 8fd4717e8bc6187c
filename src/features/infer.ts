import { InputError, quote } from '../errors.js'
import { type Frame, itemsOf, rowCount, type Series, seriesOf } from '../table/series.js'
import type { Candidate, Candidates } from './candidates.js'
import type { Feature } from './feature.js'

export interface Inference {
  features: Feature[]
  /** The reason for each other column, the id aside. */
  ignored: Map<string, string>
}

const PERSONAL = /e-?mail|phone|mobile|name$|address/i

function commonestLength({ offsets }: Series): number | undefined {
  const tally = new Map<number, number>()
  for (let row = 1; offsets && row < offsets.length; row++) {
    const length = offsets[row] - offsets[row - 1]
    if (length > 1) tally.set(length, (tally.get(length) ?? 0) + 1)
  }
  return [...tally].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 1
}

/** The kind of a column, or the reason that it has none. */
function kindOf({ column }: Candidate, series: Series): Feature['kind'] | { reason: string } {
  if (column.nesting !== 'none') return series.type === 'number' ? 'vector' : 'tags'
  if (PERSONAL.test(column.name)) return { reason: 'an identifier or a name' }
  const items = itemsOf(series)
  const distinct = series.type === 'text' ? new Set(series.labels).size : 2
  if (items.every((item) => Object.is(item, items[0]))) return { reason: 'the same for every user' }
  if (series.type === 'number') return column.type === 'date' || column.type === 'timestamp' ? 'date' : 'number'
  return distinct > 100 && distinct > 0.9 * rowCount(series) ? { reason: 'nearly unique per user' } : 'category'
}

/** Picks each column's kind from a sample of the base. */
export function inferFeatures({ candidates, ignored: before }: Candidates, sample: Frame, table: string): Inference {
  const features: Feature[] = []
  const ignored = new Map(before)
  for (const candidate of candidates) {
    const { column, settings } = candidate
    const series = seriesOf(sample, column.name)
    const kind = (settings.kind as Feature['kind'] | undefined) ?? kindOf(candidate, series)
    if (typeof kind !== 'string') ignored.set(column.name, kind.reason)
    else
      features.push({
        column: column.name,
        weight: 1,
        ...settings,
        kind,
        length: kind === 'vector' ? commonestLength(series) : undefined,
      })
  }
  if (!features.length) {
    const reasons = [...ignored].map(([name, reason]) => `${quote(name)} (${reason})`).join(', ')
    throw new InputError(
      `${table} has no column to compare users by. Left out: ${reasons || 'none'}. Give kinds under \`features\` in the config.`,
    )
  }
  return { features, ignored }
}
