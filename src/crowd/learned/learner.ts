import { type Dense, laneOf, sideBySide } from '../../kernels/sparse.js'
import { joined, range, taken } from '../../table/arrays.js'
import { type Fold, foldsOf, type Ranks } from '../held-out.js'
import { moments } from '../mean.js'
import type { Cross, Persona } from '../model.js'
import { sum } from '../tally.js'
import { type Choice, Judge, mixed, scoresOf, type Trial, UNTESTED_CHOICE } from './choice.js'
import type { Solver } from './covariance.js'
import { growCrosses, scaledCross } from './crosses.js'
import { logOdds } from './odds.js'
import { bestFits, type Clusterings, fitPersonas, PERSONA_LANES } from './personas.js'
import { SHRINKAGES, shrinker } from './shrinkage.js'
import type { Space, Users } from './space.js'

/** Fewer seeds than this cannot show that personas or crosses win. */
const FEWEST_SEEDS_TO_SPLIT = 30
/** For one seed. It falls with the root of their number. */
const PERSONA_SHRINKAGE = 1
const OTHERS_TO_SCALE_BY = 2000

/** A model in the space's dimensions. Its fit is in log-odds. */
export interface Lesson {
  /** Each of length 1, with its persona. */
  vectors: Float64Array[]
  personas: Persona[]
  crosses: Cross[]
  ranks?: Ranks
  /** The seeds' mean less the base's, and the one crowd vector for it. */
  gap: Float64Array
  single: Float64Array
}

const inverseDeviation = (scores: Float64Array): number => 1 / (moments(scores).deviation || 1)

/** Tries the candidates on held-out seeds, and fits what wins to the whole cohort. */
export class Learner {
  private readonly space: Space
  private readonly users: Users
  private readonly weights: Float64Array
  /** Positions in `users`. */
  private readonly others: Int32Array
  private readonly shrink: (gap: Float64Array) => Dense
  private readonly solvePersonas: (gaps: Dense) => Dense

  /** The users are the seeds, one for each weight, then the others. */
  constructor(space: Space, solver: Solver, users: Users, weights: Float64Array) {
    this.space = space
    this.users = users
    this.weights = weights
    this.others = range(users.count).subarray(weights.length)
    this.shrink = shrinker(solver)
    this.solvePersonas = solver.with([solver.even(PERSONA_SHRINKAGE / Math.sqrt(weights.length))])
  }

  /** The config's weights act after the solve, which would otherwise undo them. */
  private readonly weighted = (vectors: Dense): Dense => {
    const { blocks, firstDimensions } = this.space
    const { values, lanes } = vectors
    blocks.forEach(({ feature: { weight } }, b) => {
      if (weight !== 1)
        for (let i = firstDimensions[b] * lanes; i < firstDimensions[b + 1] * lanes; i++) values[i] *= weight
    })
    return vectors
  }

  private gapOf(seeds: Int32Array): Float64Array {
    const weights = taken(this.weights, seeds)
    const total = sum(weights)
    return laneOf(this.space.sums(this.users.take(seeds), sideBySide([weights.map((weight) => weight / total)])), 0)
  }

  private personasOf(seeds: Int32Array, others: Int32Array): Clusterings {
    const { users, space } = this
    const crowd = {
      seeds: users.take(seeds),
      weights: taken(this.weights, seeds),
      others: users.take(others.subarray(0, OTHERS_TO_SCALE_BY)),
    }
    return fitPersonas(space, crowd, this.solvePersonas, this.weighted)
  }

  /** The folds take turns with the two halves of the others: one to fit to, and one to rank among. */
  private trial({ fitted, held }: Fold, turn: number): Trial {
    const { space, users } = this
    const middle = this.others.length >> 1
    const halves = [this.others.subarray(0, middle || 1), this.others.subarray(middle)]
    const [against, among] = turn % 2 ? halves.reverse() : halves
    const tested = joined([held, among])
    const scaled = (scores: Float64Array): Float64Array =>
      mixed([scores], [inverseDeviation(scores.subarray(held.length, held.length + OTHERS_TO_SCALE_BY))])
    const vectors = this.weighted(this.shrink(this.gapOf(fitted)))
    const shrunk = space.cosines(users.take(tested), vectors, SHRINKAGES.length).map(scaled)
    const trial: Trial = { weights: taken(this.weights, held), shrunk, personas: [] }
    if (this.weights.length < FEWEST_SEEDS_TO_SPLIT) return trial
    const clusterings = this.personasOf(fitted, against)
    const cosines = space.cosines(users.take(tested), clusterings.vectors, PERSONA_LANES)
    trial.personas = clusterings.ways.map((personas) => scaled(bestFits(personas, cosines)))
    if (!space.blocks[0].question) return trial
    const all = users.take(joined([fitted, against, tested]))
    const { scores } = growCrosses(space, all, taken(this.weights, fitted), against.length)
    return { ...trial, crossed: scaled(scores.subarray(-tested.length)) }
  }

  /** The chosen crowd vectors, with personas that give the others' fits a deviation of 1. */
  private plainFit(choice: Choice): Omit<Lesson, 'crosses'> {
    const seeds = range(this.weights.length)
    const others = this.users.take(this.others.subarray(0, OTHERS_TO_SCALE_BY))
    const gap = this.gapOf(seeds)
    const shrunk = this.weighted(this.shrink(gap))
    const scales = this.space.cosines(others, shrunk, SHRINKAGES.length).map(inverseDeviation)
    const single = mixed(
      SHRINKAGES.map((_, lane) => laneOf(shrunk, lane)),
      scales.map((scale, lane) => scale * choice.shrinkages[lane]),
    )
    if (choice.personas === undefined) return { gap, single, vectors: [single], personas: [{ slope: 1, intercept: 0 }] }
    const { vectors, ways } = this.personasOf(seeds, this.others)
    const personas = ways[choice.personas]
    const scale = inverseDeviation(bestFits(personas, this.space.cosines(others, vectors, PERSONA_LANES)))
    return {
      gap,
      single,
      vectors: personas.map(({ lane }) => laneOf(vectors, lane)),
      personas: personas.map(({ slope, intercept }) => ({ slope: slope * scale, intercept: intercept * scale })),
    }
  }

  learn(): Lesson {
    const { space, users, weights } = this
    const trials = foldsOf(weights.length).map((fold, turn) => this.trial(fold, turn))
    const judge = trials.length ? new Judge(trials) : undefined
    const choice = judge?.choose() ?? UNTESTED_CHOICE
    const plain = this.plainFit(choice)
    const grown = choice.crossed ? growCrosses(space, users, weights, this.others.length) : undefined
    const crossScale = grown ? choice.crossed * inverseDeviation(grown.scores.subarray(weights.length)) : 0

    // How far the seeds lead the others is taken from held-out seeds, and where the others lie from the final fit.
    const few = weights.length + Math.min(this.others.length, OTHERS_TO_SCALE_BY)
    const first = trials.length ? weights.length : 0
    const cosines = space.cosines(
      users.take(range(few).subarray(first)),
      sideBySide(plain.vectors),
      plain.vectors.length,
    )
    const fits = bestFits(
      plain.personas.map((persona, lane) => ({ ...persona, lane })),
      cosines,
    )
    const final = grown ? mixed([fits, grown.scores.subarray(first, few)], [1 - choice.crossed, crossScale]) : fits
    const finalOthers = final.subarray(weights.length - first)
    const centre = moments(finalOthers).mean
    const heldOut = trials.map((trial) => {
      const scores = scoresOf(trial, choice)
      const shift = centre - moments(scores.subarray(trial.weights.length)).mean
      return scores.subarray(0, trial.weights.length).map((score) => score + shift)
    })
    const odds = trials.length
      ? logOdds(joined(heldOut), joined(trials.map((trial) => trial.weights)), finalOthers)
      : logOdds(final, weights, finalOthers)

    const plainScale = odds.slope * (1 - choice.crossed)
    const lengths = plain.vectors.map((vector) => Math.sqrt(sum(vector.map((value) => value * value))) || 1)
    return {
      ...plain,
      vectors: plain.vectors.map((vector, i) => vector.map((value) => value / lengths[i])),
      personas: plain.personas.map(({ slope, intercept }, i) => ({
        slope: slope * lengths[i] * plainScale,
        intercept: intercept * plainScale + odds.intercept,
      })),
      crosses: grown?.crosses.map((cross) => scaledCross(cross, crossScale * odds.slope)) ?? [],
      ranks: judge?.fairRanks(),
    }
  }
}
