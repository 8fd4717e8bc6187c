import { type Address, type Arena, integersAt, kernels, numbersAt, withArena } from '../../kernels/memory.js'
import { countBelow, range } from '../../table/arrays.js'
import type { Cross, Question } from '../model.js'
import { sum } from '../tally.js'
import type { Space, Users } from './space.js'

const TREES = 32
const MOST_LEAVES = 16
const LEARNING_RATE = 0.1
/** Each fork chooses among this share of the possible questions, so that the trees differ. */
const QUESTION_SHARE = 0.4
/** Each tree sees at most this many seeds and others. The weights below are in others drawn. */
const DRAWN = { seeds: 2000, others: 6000 }
const MOST_DRAWN_SHARE = 0.8
const SEED_WEIGHT = 0.6
/** The most that the seeds weigh, against the others' 1. A lighter seed makes the trees favour the top of the ranking. */
const MOST_SEED_WEIGHT = 0.15
const LEAST_LEAF_WEIGHT = 25
const LEAF_SHRINKAGE = 100

/** A run of a list of rows. */
interface Run {
  at: Address
  count: number
}

interface Leaf {
  cross: Cross
  /** The rows that the tree is fitted to, and all that it scores. */
  drawn: Run
  scored: Run
  histogram: Address
  gain: number
  /** The block, and its entries that answer yes: low, high and one more. */
  fork: number[]
}

/** Gradient boosting by least squares, of 1 for a seed and 0 for another user. */
class Grower {
  private readonly space: Space
  private readonly users: Users
  private readonly seeds: number
  private readonly fitted: number
  private readonly entries: number
  private readonly asked: number
  private readonly shares: { seeds: number; others: number }
  private readonly at: Record<
    | 'starts'
    | 'ends'
    | 'weights'
    | 'scores'
    | 'tallies'
    | 'drawn'
    | 'all'
    | 'scored'
    | 'scratch'
    | 'blocks'
    | 'fork'
    | 'histograms',
    Address
  >
  /** Every row's score before the first tree. */
  private readonly start: number
  private forksTried = 0

  constructor(space: Space, users: Users, seedWeights: Float64Array, others: number, arena: Arena) {
    this.space = space
    this.users = users
    this.seeds = seedWeights.length
    this.fitted = this.seeds + others
    const asked = space.blocks.filter((block) => block.question)
    this.asked = asked.length
    this.entries = space.firstEntries[asked.length]
    const shareOf = (most: number, count: number): number => Math.min(most / count, MOST_DRAWN_SHARE)
    this.shares = { seeds: shareOf(DRAWN.seeds, this.seeds), others: shareOf(DRAWN.others, others) }
    const othersDrawn = this.shares.others * others
    const seedsDrawn = Math.min(this.shares.seeds * this.seeds * SEED_WEIGHT, MOST_SEED_WEIGHT * othersDrawn)
    this.start = seedsDrawn / (seedsDrawn + othersDrawn)
    const perWeight = seedsDrawn / (this.shares.seeds * sum(seedWeights))
    const weights = new Float64Array(this.fitted).fill(1)
    weights.set(seedWeights.map((weight) => weight * perWeight))
    const blocks = asked.flatMap(({ shape, entries, feature }, b) => [
      space.firstEntries[b],
      // No question names a category's last entry, which is for any other label.
      shape === 'category' ? entries - 1 : entries,
      Number(shape === 'bins'),
      entries && feature.weight ** 2,
    ])
    const hold = (values: ArrayBufferView): Address => arena.region().hold(values)
    const reserve = (bytes: number): Address => arena.region().reserve(bytes)
    this.at = {
      starts: hold(users.matrix.starts),
      ends: hold(users.askedEnds),
      weights: hold(weights),
      scores: hold(new Float64Array(users.count).fill(this.start)),
      all: hold(range(users.count)),
      blocks: hold(Float64Array.from(blocks)),
      tallies: reserve(this.fitted * 16),
      drawn: reserve(this.fitted * 4),
      scored: reserve(users.count * 4),
      scratch: reserve(users.count * 4),
      fork: reserve(16),
      histograms: reserve(MOST_LEAVES * (this.entries + 1) * 16),
    }
  }

  get scores(): Float64Array {
    return numbersAt(this.at.scores, this.users.count).map((score) => score - this.start)
  }

  private draw(tree: number): Run {
    const { scores, weights, tallies, drawn } = this.at
    const seeds = kernels.drawRows(0, this.seeds, this.shares.seeds, tree, 1, scores, weights, tallies, drawn)
    const others = kernels.drawRows(
      this.seeds,
      this.fitted,
      this.shares.others,
      tree,
      0,
      scores,
      weights,
      tallies,
      drawn + 4 * seeds,
    )
    return { at: drawn, count: seeds + others }
  }

  /** Tallies the rows in the histogram with this number. */
  private histogramOf({ at, count }: Run, number: number): Address {
    const { starts, ends, tallies, histograms } = this.at
    const histogram = histograms + number * (this.entries + 1) * 16
    kernels.fillHistogram(at, count, starts, ends, this.users.matrix.indices, tallies, histogram, this.entries)
    return histogram
  }

  private leaf(drawn: Run, scored: Run, histogram: Address): Leaf {
    const { blocks, fork } = this.at
    const salt = TREES + this.forksTried++
    const gain = kernels.bestFork(
      histogram,
      this.entries,
      blocks,
      this.asked,
      QUESTION_SHARE,
      salt,
      LEAST_LEAF_WEIGHT,
      LEAF_SHRINKAGE,
      fork,
    )
    const [residual, weight] = numbersAt(histogram + this.entries * 16, 2)
    const cross = { value: (LEARNING_RATE * residual) / (weight + LEAF_SHRINKAGE) }
    return { cross, drawn, scored, histogram, gain, fork: [...integersAt(fork, 4)] }
  }

  /** The rows that answer yes, and those that answer no. */
  private part({ at, count }: Run, [block, low, high, also]: number[]): Run[] {
    const { starts, ends, scratch } = this.at
    const { blocks } = this.space
    const isList = blocks[block].shape === 'tags'
    const slot = isList ? blocks.findIndex(({ shape }) => shape === 'tags') : block
    const ayes = kernels.partRows(
      at,
      count,
      starts,
      ends,
      this.users.matrix.indices,
      slot,
      isList,
      low,
      high,
      also,
      scratch,
    )
    return [
      { at, count: ayes },
      { at: at + 4 * ayes, count: count - ayes },
    ]
  }

  private split({ cross, drawn: parent, scored: all, histogram, fork }: Leaf, leaves: number): Leaf[] {
    const [drawn, scored] = [this.part(parent, fork), this.part(all, fork)]
    const smaller = Number(drawn[1].count < drawn[0].count)
    const own = this.histogramOf(drawn[smaller], leaves)
    kernels.subtractHistogram(histogram, own, this.entries)
    const [yes, no] = [0, 1].map((side) => this.leaf(drawn[side], scored[side], side === smaller ? own : histogram))
    const [b, ...entries] = fork
    const [low, high, also] = entries.map((entry) => entry - this.space.firstEntries[b])
    cross.fork = {
      question: this.space.blocks[b].question?.(low, high, also) as Question,
      no: no.cross,
      yes: yes.cross,
    }
    return [yes, no]
  }

  grow(tree: number): Cross {
    const { count } = this.users
    integersAt(this.at.scored, count).set(integersAt(this.at.all, count))
    const drawn = this.draw(tree)
    const root = this.leaf(drawn, { at: this.at.scored, count }, this.histogramOf(drawn, 0))
    const leaves = [root]
    while (leaves.length < MOST_LEAVES) {
      const best = leaves.reduce((a, b) => (b.gain > a.gain ? b : a))
      if (!best.gain) break
      leaves.splice(leaves.indexOf(best), 1, ...this.split(best, leaves.length))
    }
    const others = new Map<Cross, number>()
    for (const { cross, scored } of leaves) {
      kernels.raiseScores(scored.at, scored.count, cross.value, this.at.scores)
      others.set(cross, scored.count - countBelow(integersAt(scored.at, scored.count), this.seeds))
    }
    averageForks(root.cross, others)
    return root.cross
  }
}

/** Gives each fork the mean of its leaves over the other users, and returns how many of them reach it. */
function averageForks(cross: Cross, others: Map<Cross, number>): number {
  if (!cross.fork) return others.get(cross) as number
  const { yes, no } = cross.fork
  const [ayes, noes] = [averageForks(yes, others), averageForks(no, others)]
  cross.value = (ayes * yes.value + noes * no.value) / (ayes + noes || 1)
  return ayes + noes
}

/**
 * Grows the crosses, and gives every user's sum over them. The users are the seeds, then `others` to
 * tell them from, then any that are only to be scored.
 */
export function growCrosses(
  space: Space,
  users: Users,
  seedWeights: Float64Array,
  others: number,
): { crosses: Cross[]; scores: Float64Array } {
  return withArena((arena) => {
    const grower = new Grower(space, users, seedWeights, others, arena)
    const crosses = Array.from({ length: TREES }, (_, tree) => grower.grow(tree))
    return { crosses, scores: grower.scores }
  })
}

export function scaledCross({ value, fork }: Cross, factor: number): Cross {
  if (!fork) return { value: value * factor }
  return {
    value: value * factor,
    fork: { ...fork, no: scaledCross(fork.no, factor), yes: scaledCross(fork.yes, factor) },
  }
}

export function leafValues({ value, fork }: Cross): number[] {
  return fork ? [...leafValues(fork.no), ...leafValues(fork.yes)] : [value]
}
