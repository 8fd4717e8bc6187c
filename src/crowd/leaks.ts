import { quote } from '../errors.js'
import type { Feature } from '../features/feature.js'
import { shapeOf } from '../features/kinds.js'
import { positionsWhere } from '../table/arrays.js'
import { idCount } from '../table/ids.js'
import { type Frame, type NumberSeries, type Series, seriesOf, type TextSeries, takeSeries } from '../table/series.js'
import type { Cohort } from './cohort.js'
import type { Profile } from './method.js'
import { codeOf, labelCounts, listLengths } from './tally.js'

/** What merely marks the seeds. */
export interface Leaks {
  columns: Set<string>
  tags: Map<string, Set<string>>
}

/** A mark is a leak if this share of the seeds have it, and at most so many other users for each of those seeds. */
const BROAD_MARK = { seedShare: 0.5, othersPerSeed: 0.25 }
const NARROW_MARK = { seedShare: 0.1, othersPerSeed: 0.02 }
/** Where the sample is too thin to show that nobody else has a narrow mark, more of the seeds must have it. */
const THIN_SAMPLE_SEED_SHARE = 0.25
/** A mark must be rarer than this by chance, were the seeds drawn at random. */
const BY_CHANCE = 1e-9
const FEWEST_MARKED_SEEDS = 10
/** The ranges of a number that are tried as marks, as quantiles of the seeds' numbers. */
const RANGES = [
  [0, 1],
  [0.05, 0.95],
  [0.45, 1],
  [0, 0.55],
  [0.72, 1],
  [0, 0.28],
  [0.88, 1],
  [0, 0.12],
]
const SEEDS_FOR_QUANTILES = 500

class Guard {
  private readonly cohort: Cohort
  /** The sample's rows that are seeds. */
  private readonly sampledSeeds: Int32Array
  /** How many users of the base each row of the sample stands for. */
  private readonly usersPerRow: number
  private readonly seedsInBase: number

  constructor(cohort: Cohort, { ids, baseRows }: Profile) {
    const isOther = new Uint8Array(idCount(ids))
    for (const row of cohort.others) isOther[row] = 1
    this.cohort = cohort
    this.sampledSeeds = positionsWhere(isOther.length, (row) => !isOther[row])
    this.usersPerRow = baseRows / isOther.length
    this.seedsInBase = cohort.seeds / (cohort.seeds + cohort.others.length * this.usersPerRow)
  }

  /** How many of the sample's others may have a mark that these many of the cohort have, for it to be a leak; or -1. */
  private allowance(marked: number): number {
    const share = marked / this.cohort.weights.length
    const rows = (share * this.cohort.seeds) / this.usersPerRow
    if (marked < FEWEST_MARKED_SEEDS || this.seedsInBase ** marked > BY_CHANCE) return -1
    // Of a mark that is no signal at all, a large seed leaves few for the others too.
    const chanceLevel = (0.1 * (1 - this.seedsInBase)) / this.seedsInBase
    if (share >= BROAD_MARK.seedShare) return rows * Math.min(BROAD_MARK.othersPerSeed, chanceLevel)
    const isEnough = share >= (rows < 3 ? THIN_SAMPLE_SEED_SHARE : NARROW_MARK.seedShare)
    return isEnough ? rows * Math.min(NARROW_MARK.othersPerSeed, chanceLevel) : -1
  }

  /** Whether the numbers from `low` to `high` mark the seeds. A `low` of NaN stands for a missing number. */
  private rangeMarks(own: Float64Array, sampled: Float64Array, low: number, high: number): boolean {
    const isMissing = Number.isNaN(low)
    let marked = 0
    for (let i = 0; i < own.length; i++)
      if (isMissing ? Number.isNaN(own[i]) : own[i] >= low && own[i] <= high) marked++
    let left = this.allowance(marked)
    const { others } = this.cohort
    for (let i = 0; i < others.length && left >= 0; i++) {
      const value = sampled[others[i]]
      if (isMissing ? Number.isNaN(value) : value >= low && value <= high) left--
    }
    return left >= 0
  }

  numbersMark(own: Float64Array, sampled: Float64Array): boolean {
    if (this.rangeMarks(own, sampled, Number.NaN, Number.NaN)) return true
    const sorted = own
      .subarray(0, SEEDS_FOR_QUANTILES)
      .filter((value) => !Number.isNaN(value))
      .sort()
    const at = (quantile: number): number => sorted[Math.round(quantile * (sorted.length - 1))]
    return sorted.length > 0 && RANGES.some(([low, high]) => this.rangeMarks(own, sampled, at(low), at(high)))
  }

  /** For a label, how many of the sample's others have it. */
  private otherCounts(sampled: TextSeries): (label: string) => number {
    const [all, seeds] = [labelCounts(sampled), labelCounts(takeSeries(sampled, this.sampledSeeds))]
    return (label) => {
      const code = codeOf(sampled, label)
      return code < 0 ? 0 : all[code] - seeds[code]
    }
  }

  markingLabels(own: TextSeries, sampled: TextSeries): string[] {
    const counts = labelCounts(own)
    const frequent = positionsWhere(
      counts.length,
      (code) => counts[code] >= FEWEST_MARKED_SEEDS && this.allowance(counts[code]) >= 0,
    )
    if (!frequent.length) return []
    const othersWith = this.otherCounts(sampled)
    const marking = frequent.filter((code) => othersWith(own.labels[code]) <= this.allowance(counts[code]))
    return Array.from(marking, (code) => own.labels[code])
  }

  /** Whether one label marks the seeds, or the lack of one, or having any but the others' usual one. */
  categoryMarks(own: TextSeries, sampled: TextSeries): boolean {
    if (this.markingLabels(own, sampled).length) return true
    const { others } = this.cohort
    const usual = sampled.codes[others[others.length >> 1]]
    const ownUsual = usual < 0 ? -1 : codeOf(own, sampled.labels[usual])
    const marks = (isMarked: (code: number) => boolean, othersAre: (code: number) => boolean): boolean => {
      let left = this.allowance(positionsWhere(own.codes.length, (row) => isMarked(own.codes[row])).length)
      for (let i = 0; i < others.length && left >= 0; i++) if (othersAre(sampled.codes[others[i]])) left--
      return left >= 0
    }
    const isMissing = (code: number): boolean => code < 0
    return (
      marks(isMissing, isMissing) ||
      marks(
        (code) => code !== ownUsual || (usual >= 0 && code < 0),
        (code) => code !== usual,
      )
    )
  }

  columnMarks(feature: Feature, own: Series, sampled: Series): boolean {
    if (own.offsets) return this.numbersMark(listLengths(own), listLengths(sampled))
    if (shapeOf(feature) === 'category') return this.categoryMarks(own as TextSeries, sampled as TextSeries)
    return this.numbersMark((own as NumberSeries).values, (sampled as NumberSeries).values)
  }
}

/** The lists without some of their tags. */
function stripped(series: TextSeries, tags: Set<string>): TextSeries {
  const gone = new Set(Array.from(tags, (tag) => codeOf(series, tag)))
  const from = series.offsets as Int32Array
  const isKept = (_: number, i: number): boolean => !gone.has(series.codes[i])
  const offsets = new Int32Array(from.length)
  for (let row = 0; row + 1 < from.length; row++) {
    offsets[row + 1] = offsets[row]
    for (let i = from[row]; i < from[row + 1]; i++) if (isKept(0, i)) offsets[row + 1]++
  }
  return { ...series, offsets, codes: series.codes.filter(isKept), weights: series.weights?.filter(isKept) }
}

export function withoutTags(frame: Frame, { tags }: Leaks): Frame {
  const cleaned = new Map(frame)
  for (const [column, own] of tags) cleaned.set(column, stripped(seriesOf(frame, column) as TextSeries, own))
  return cleaned
}

/** Finds the columns and tags that the seeds have and nearly nobody else does. Columns that the config lists are spared. */
export function findLeaks(cohort: Cohort, profile: Profile): Leaks {
  const leaks: Leaks = { columns: new Set(), tags: new Map() }
  if (cohort.isEveryone) return leaks
  const guard = new Guard(cohort, profile)
  for (const feature of profile.features) {
    const { column } = feature
    if (!feature.weight) continue
    let [own, sampled] = [seriesOf(cohort.frame, column), seriesOf(profile.sample, column)]
    const tags = new Set(
      shapeOf(feature) === 'tags' ? guard.markingLabels(own as TextSeries, sampled as TextSeries) : [],
    )
    if (tags.size) [own, sampled] = [own, sampled].map((series) => stripped(series as TextSeries, tags))
    if (guard.columnMarks(feature, own, sampled)) leaks.columns.add(column)
    else if (tags.size) leaks.tags.set(column, tags)
  }
  return leaks
}

/** The reason for each leak, as the manifest gives it. */
export function leakReasons({ columns, tags }: Leaks): Map<string, string> {
  const reason = 'marks the seeds and nearly nobody else'
  const ofTags = [...tags].flatMap(([column, own]) =>
    Array.from(own, (tag) => [`${column}: ${tag}`, `the tag ${quote(tag)} ${reason}`] as const),
  )
  return new Map([...Array.from(columns, (column) => [column, reason] as const), ...ofTags])
}
