import { planOf } from '../config/plan.js'
import { type ExpandResult, expandPlan } from '../expand.js'
import { call, errorOf, layersOf } from './call.js'
import type { ExpandOptions } from './options.js'

/** Finds the users most like each seed, and publishes them. */
export function expand(options: ExpandOptions): Promise<ExpandResult> {
  return call(options, async (given, hooks) => {
    const result = await expandPlan(planOf(await layersOf(given), process.cwd()), hooks)
    const failed = result.audiences.filter((each) => each.status === 'failed')
    if (failed.length < result.audiences.length) return result
    throw errorOf(failed.map(({ error }) => error).join('\n'), result.exit_code)
  })
}
