import type { Warning } from '../run.js'
import type { Profile, Seed } from './method.js'
import { METHODS } from './methods.js'
import type { Model } from './model.js'

/** How much like the seed the top of the ranking is, measured on seeds that the fit did not see. */
export interface Quality {
  /** The share of held-out seeds that rank in the base's top tenth, times ten, with its 95% interval. */
  lift: number
  lift_low: number
  lift_high: number
  auc: number
  /** How many crowd vectors the model has. */
  personas: number
  /** The share of held-out seeds within each top share of the base, from 0.1% to 50%. */
  recall: { share: number; recall: number }[]
}

export interface Crowd {
  model: Model
  /** Null where the seed is too small to hold any out. */
  quality: Quality | null
  /** The lift in any top share of the base; null where there is no estimate. */
  liftAt(share: number): number | null
  /** Columns and single tags that only mark the seeds, each with the reason. */
  ignored: Map<string, string>
  warnings: Warning[]
}

/** Does the work that all audiences share, and returns what fits each seed. */
export function crowdFitter(method: keyof typeof METHODS, profile: Profile): (seed: Seed) => Crowd {
  const fit = METHODS[method](profile)
  return (seed) => ({ model: fit(seed), quality: null, liftAt: () => null, ignored: new Map(), warnings: [] })
}
