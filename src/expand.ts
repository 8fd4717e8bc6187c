import type { Audience, Study } from './audience/audience.js'
import type { Engine } from './audience/engine.js'
import { localEngine } from './audience/local-engine.js'
import { openSeed, resolveSeed } from './audience/seed.js'
import type { AudiencePlan, Plan } from './config/plan.js'
import { crowdFitter } from './crowd/fit.js'
import { deliver, type Published } from './deliver/deliver.js'
import { exitCodeOf, InputError, isSystemError, LookalikeError, quote } from './errors.js'
import { type Candidates, candidatesOf } from './features/candidates.js'
import { encodeFrame } from './features/encode.js'
import { inferFeatures } from './features/infer.js'
import { type Hooks, type Run, withRun } from './run.js'
import type { Ids } from './table/ids.js'

export interface Failed {
  status: 'failed'
  name: string
  exit_code: number
  error: string
}

export interface ExpandResult {
  /** 0 if every audience was published; otherwise the lowest of the failures' codes. */
  exit_code: number
  audiences: (Published | Failed)[]
}

/** Takes the audiences through the steps of a run. One that fails is set aside, and the others go on. */
class Outcomes {
  private readonly byName = new Map<string, Published | Failed>()
  private readonly run: Run

  constructor(run: Run) {
    this.run = run
  }

  async each<In extends { plan: AudiencePlan }, Out>(
    step: string,
    items: In[],
    work: (item: In, i: number) => Promise<Out>,
  ): Promise<(In & Out)[]> {
    const passed: (In & Out)[] = []
    for (const [i, item] of items.entries()) {
      try {
        passed.push({ ...item, ...(await this.run.timed(step, () => work(item, i))) })
      } catch (error) {
        if (!(error instanceof LookalikeError || isSystemError(error))) throw error
        this.record({ status: 'failed', name: item.plan.name, exit_code: exitCodeOf(error), error: error.message })
      }
    }
    return passed
  }

  record(outcome: Published | Failed): void {
    this.byName.set(outcome.name, outcome)
  }

  result(plan: Plan): ExpandResult {
    const audiences = plan.audiences.flatMap(({ name }) => this.byName.get(name) ?? [])
    const codes = audiences.flatMap((each) => (each.status === 'failed' ? [each.exit_code] : []))
    return { exit_code: codes.length ? Math.min(...codes) : 0, audiences }
  }
}

/** Pass 1, and what follows from it for all audiences. */
async function studyBase(plan: Plan, engine: Engine, columns: Candidates, seeds: Ids[], run: Run): Promise<Study> {
  const gathered = await run.timed('gather', () => engine.gather(columns.candidates, seeds))
  const { sample, table, baseRows } = gathered
  if (!sample.rows.length)
    throw new InputError(`${engine.base.name}: column ${quote(engine.id)} holds no ids. Choose another with --id.`)
  return run.timed('profile', () => {
    const inference = inferFeatures(columns, sample.frame, engine.base.name)
    const encoded = encodeFrame(inference.features, sample.frame, table, sample.rows)
    const profile = { features: inference.features, sample: encoded, ids: sample.ids, rows: sample.rows, baseRows }
    return { plan, engine, gathered, inference, profile }
  })
}

async function chooseAudiences(plan: Plan, outcomes: Outcomes, run: Run): Promise<Audience[]> {
  const engine = await run.timed('open', () => localEngine(plan, run))
  const columns = candidatesOf(engine.base, engine.id, plan)
  const planned = plan.audiences.map((each) => ({ plan: each }))
  const opened = await outcomes.each('seeds', planned, async (each) => ({
    file: await openSeed(each.plan, engine.id, plan, run),
  }))
  if (!opened.length) return []

  const study = await studyBase(
    plan,
    engine,
    columns,
    opened.map(({ file }) => file.ids),
    run,
  )
  const { gathered, profile } = study
  const fit = await run.timed('fit', () => crowdFitter(plan.method, profile))
  const fitted = await outcomes.each('fit', opened, async ({ file }, i) => {
    const { table, sample, seeds } = gathered
    const search = {
      table,
      sample,
      baseName: engine.base.name,
      found: seeds[i],
      features: profile.features,
      readings: columns.candidates,
    }
    const seed = await resolveSeed(file, search, run)
    const crowd = fit(seed)
    return { study, seed, seedInputs: file.table.inputs, crowd, model: crowd.model, seeds: seeds[i] }
  })
  if (!fitted.length) return []

  const selections = await run.timed('score', () => engine.select(fitted, profile))
  return outcomes.each('score', fitted, async (_, i) => {
    const selection = selections[i]
    if (selection instanceof Error) throw selection
    return { selection }
  })
}

/** Builds and publishes every audience of a plan. A failure that stops them all is thrown. */
export function expandPlan(plan: Plan, hooks: Hooks): Promise<ExpandResult> {
  return withRun(plan.threads, hooks, async (run) => {
    const outcomes = new Outcomes(run)
    const audiences = await chooseAudiences(plan, outcomes, run)
    await outcomes.each('deliver', audiences, async (audience) => outcomes.record(await deliver(audience, run)))
    return outcomes.result(plan)
  })
}
