import type { Feature } from '../features/feature.js'
import type { Ids } from '../table/ids.js'
import type { Frame } from '../table/series.js'
import type { Model } from './model.js'

/** What is known of the base. It does not depend on any seed. */
export interface Profile {
  features: Feature[]
  /** The encoded features of the users with the smallest id hashes, in that order: any first part is a sample too. */
  sample: Frame
  ids: Ids
  baseRows: number
}

export interface Seed {
  /** The encoded features. Labels are numbered apart from the sample's. */
  frame: Frame
  rows: number
  /** In hash order. A tag table without an id column has none. */
  ids?: Ids
  /** From --seed-weight: none negative, and some positive. */
  weights?: Float64Array
}

/** Does the work that all audiences share, and returns what fits a model to each seed. */
export type Method = (profile: Profile) => (seed: Seed) => Model
