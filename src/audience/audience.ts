import type { AudiencePlan, Plan } from '../config/plan.js'
import type { Crowd } from '../crowd/fit.js'
import type { Inference } from '../features/infer.js'
import type { PlacedProfile } from '../scan/score-pass.js'
import type { InputFile } from '../table/table.js'
import type { Engine, Gathered, Selection } from './engine.js'
import type { ResolvedSeed } from './seed.js'

/** What a run has learned of the base. */
export interface Study {
  plan: Plan
  engine: Engine
  gathered: Gathered
  inference: Inference
  profile: PlacedProfile
}

/** A chosen audience, with all that is known of it, ready to be delivered. */
export interface Audience {
  study: Study
  plan: AudiencePlan
  seed: ResolvedSeed
  seedInputs: InputFile[]
  crowd: Crowd
  selection: Selection
}
