import type { Feature } from '../../features/feature.js'
import { rowCount, type Series, type TextSeries } from '../../table/series.js'
import { type Gains, gained, gainsOf, withGains } from '../gains.js'
import type { TagsTerm } from '../model.js'
import { labelCounts, listLengths, perSeries, sum } from '../tally.js'
import { BinsBlock } from './bins.js'
import { type Block, type Coefficients, type Encoder, type RareBlock, type RowWriter, writeOneEach } from './block.js'
import { commonLabels, rareLabels, type Vocabulary } from './vocabulary.js'

/** The value that each of a column's labels has in a row. */
interface Amounts {
  /** An item's value is its row's factor times its own. Either may be absent, and is then 1. */
  of(series: TextSeries): { factors?: Float64Array; items?: Float64Array }
  /** For each code, the sum of its values over the rows. */
  totals(series: TextSeries): ArrayLike<number>
  /** The square of a usual value. */
  usualSquare: number
}

const ONE_HOT: Amounts = { of: () => ({}), totals: labelCounts, usualSquare: 1 }
/** Counts and amounts grow much faster than what they tell. */
const TAG_POWER = 0.5
/** A column of long lists says more than one of short lists: its length is this power of their mean length. */
const LIST_SCALE_POWER = 0.25

/** Scales every list to the length `scale`. */
function listAmounts(scale: number, meanLength: number, gains?: Gains): Amounts {
  const of = perSeries((series: TextSeries) => {
    const items =
      gains || series.weights ? gained(series, gains ?? { byLabel: new Map(), other: 1 }, TAG_POWER).weights : undefined
    const offsets = series.offsets as Int32Array
    const factors = listLengths(series).slice()
    for (let row = 0; row < factors.length; row++) {
      let squares = items ? 0 : factors[row]
      if (items) for (let i = offsets[row]; i < offsets[row + 1]; i++) squares += items[i] * items[i]
      factors[row] = squares && scale / Math.sqrt(squares)
    }
    return { factors, items }
  })
  const totals = perSeries((series: TextSeries) => {
    const [{ factors, items }, { codes }, offsets] = [of(series), series, series.offsets as Int32Array]
    const sums = new Float64Array(series.labels.length)
    for (let row = 0; row < factors.length; row++) {
      for (let i = offsets[row], end = offsets[row + 1]; i < end; i++)
        sums[codes[i]] += items ? factors[row] * items[i] : factors[row]
    }
    return sums
  })
  return { of, totals, usualSquare: (scale * scale) / meanLength }
}

function labelMeans(vocabulary: Vocabulary, amounts: Amounts, series: TextSeries): Float64Array {
  const rows = rowCount(series)
  return vocabulary.pick(series, amounts.totals(series)).map((total) => total / rows)
}

/** Appends each row's labels that the vocabulary has. A value of 1 adds its entry of `squares` to the norm. */
function labelWriter(vocabulary: Vocabulary, amounts: Amounts, squares: Float64Array, listSquare = 0): Block['write'] {
  return (series: TextSeries, rows: Int32Array, { ends, indices, values, squares: norms }: RowWriter, at, first) => {
    const { codes, offsets } = series
    const entries = vocabulary.entriesOf(series)
    const { factors, items } = amounts.of(series)
    for (let r = 0; r < rows.length; r++) {
      const row = rows[r]
      const factor = factors ? factors[row] : 1
      let item = ends[at + r]
      let square = factor ? listSquare : 0
      for (let i = offsets ? offsets[row] : row, end = offsets ? offsets[row + 1] : row + 1; i < end; i++) {
        const entry = entries[codes[i] + 1]
        if (entry < 0) continue
        const value = items ? factor * items[i] : factor
        indices[item] = first + entry
        values[item++] = value
        square += value * squares[entry]
      }
      ends[at + r] = item
      norms[at + r] += square
    }
  }
}

/** Rare labels are not centred in the norm, which must not depend on the seed. */
function rareMaker(feature: Feature, common: Vocabulary, amounts: Amounts, most: number): Encoder['rare'] {
  return (seeds: TextSeries, sample: TextSeries): RareBlock | undefined => {
    const vocabulary = rareLabels(seeds, sample, common, most)
    const { labels } = vocabulary
    if (!labels.length) return undefined
    const rows = rowCount(sample)
    const means = (series: Series): Float64Array => labelMeans(vocabulary, amounts, series as TextSeries)
    return {
      feature,
      shape: 'rare',
      labels,
      entries: labels.length,
      groups: [labels.length],
      meanSquare: 0,
      means,
      variances: vocabulary
        .pick(sample, labelCounts(sample))
        .map((count) => (amounts.usualSquare * (count + 1)) / rows),
      write: labelWriter(vocabulary, amounts, new Float64Array(labels.length)),
    }
  }
}

/** The common labels' coefficients and the rare ones' as one, with what is left of the common block's entries. */
function merged(common: Coefficients, count: number, rare?: Coefficients): Coefficients {
  if (!rare) return common
  return {
    dots: common.dots.map((own, vector) => own.slice(0, count).concat(rare.dots[vector], own.slice(count))),
    centres: common.centres.map((centre, vector) => centre + rare.centres[vector]),
  }
}

const squaredLength = (means: Float64Array): number => sum(means.map((mean) => mean * mean))

/** One-hot, with a dimension for a missing value. `most` caps the common labels, and the rare ones. */
export function categoryEncoder(feature: Feature, sample: TextSeries, most: number): Encoder {
  const { column } = feature
  const { vocabulary, bands } = commonLabels(sample, most)
  const { labels } = vocabulary
  const [other, missing] = [labels.length + 1, labels.length]
  const means = (series: TextSeries): Float64Array => {
    const present = labelCounts(series).reduce((total, count) => total + count, 0)
    return Float64Array.of(...labelMeans(vocabulary, ONE_HOT, series), 1 - present / rowCount(series), 0)
  }
  const shares = means(sample)
  const centre = squaredLength(shares)
  const squares = shares.map((share) => 1 - 2 * share + centre)
  const block: Block = {
    feature,
    shape: 'category',
    entries: labels.length + 2,
    groups: [...bands.slice(0, -1), (bands.at(-1) ?? 0) + 1],
    meanSquare: 1 - centre,
    means,
    write(series: TextSeries, rows, out, at, first) {
      const entryOf = vocabulary.entriesOf(series).map((entry, code) => (entry >= 0 ? entry : code ? other : missing))
      const entries = new Int32Array(rows.length)
      for (let i = 0; i < rows.length; i++) entries[i] = entryOf[series.codes[rows[i]] + 1]
      writeOneEach(entries, squares, out, at, first)
    },
    question: (entry) => ({ column, is: labels[entry] ?? null }),
  }
  return {
    feature,
    blocks: [block],
    rare: rareMaker(feature, vocabulary, ONE_HOT, most),
    term(coefficientsOf, rare) {
      const values = labels.concat(rare?.labels ?? [])
      const { dots, centres } = merged(coefficientsOf(block), labels.length, rare && coefficientsOf(rare))
      return {
        shape: 'category',
        column,
        values,
        squares: [
          ...values.map((_, entry) => squares[entry < missing ? entry : other]),
          squares[other],
          squares[missing],
        ],
        dots: dots.map((own, vector) =>
          [...own.slice(0, -2), 0, own[values.length]].map((dot) => dot - centres[vector]),
        ),
      }
    },
  }
}

/** A list, scaled so that long and short ones count alike, and its length as a number. */
export function tagsEncoder(feature: Feature, sample: TextSeries, most: number): Encoder {
  const { column } = feature
  const gains = gainsOf(feature, sample)
  const { vocabulary, bands } = commonLabels(sample, most, gains)
  const { labels } = vocabulary
  const meanLength = Math.max(sample.codes.length / rowCount(sample), 1)
  const scale = meanLength ** LIST_SCALE_POWER
  const amounts = listAmounts(scale, meanLength, gains)
  const means = (series: TextSeries): Float64Array => labelMeans(vocabulary, amounts, series)
  const centre = squaredLength(means(sample))
  // |x - mean|² = |x|² - 2 x·mean + |mean|², of which the last part goes with the length, since every row has one.
  const squares = means(sample).map((mean) => -2 * mean)
  const length = new BinsBlock(feature, sample, listLengths, centre)
  const block: Block = {
    feature,
    shape: 'tags',
    entries: labels.length,
    groups: bands,
    meanSquare: scale * scale - 2 * centre,
    means,
    write: labelWriter(vocabulary, amounts, squares, scale * scale),
    question: (entry) => ({ column, has: labels[entry] }),
  }
  return {
    feature,
    blocks: [length, block],
    rare: rareMaker(feature, vocabulary, amounts, most),
    term(coefficientsOf, rare) {
      const values = labels.concat(rare?.labels ?? [])
      const { dots, centres } = merged(coefficientsOf(block), labels.length, rare && coefficientsOf(rare))
      const ofLength = coefficientsOf(length)
      const term: TagsTerm = {
        shape: 'tags',
        column,
        values,
        power: TAG_POWER,
        unit: true,
        square: scale * scale,
        squares: [...values.map((_, entry) => scale * (squares[entry] ?? 0)), 0, 0],
        dots: dots.map((own) => [...own.map((dot) => scale * dot), 0, 0]),
        length: length.lookup({ ...ofLength, centres: ofLength.centres.map((own, vector) => own + centres[vector]) }),
      }
      return gains ? withGains(term, gains) : term
    },
  }
}
