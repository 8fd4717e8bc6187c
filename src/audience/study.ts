import type { Plan } from '../config/plan.js'
import { searchable } from '../crowd/lucene.js'
import type { Candidates } from '../features/candidates.js'
import { encodeFrame } from '../features/encode.js'
import { inferFeatures } from '../features/infer.js'
import type { Run } from '../run.js'
import type { Ids } from '../table/ids.js'
import { checkOneRowEach } from '../table/repeats.js'
import { rowCount, type Series } from '../table/series.js'
import type { Study } from './audience.js'
import type { Engine } from './engine.js'

/** The share of an encoded column's rows that have a value, to four digits. */
function filledShare(series: Series): number {
  const { offsets } = series
  const rows = rowCount(series)
  let filled = 0
  for (let row = 0; row < rows; row++) {
    const at = offsets ? offsets[row] : row
    if (offsets && offsets[row + 1] === at) continue
    if (series.type === 'number' ? !Number.isNaN(series.values[at]) : series.codes[at] >= 0) filled++
  }
  return Number((filled / rows).toPrecision(4))
}

/** Pass 1, and what follows from it for all audiences. */
export async function studyBase(
  plan: Plan,
  engine: Engine,
  columns: Candidates,
  seeds: Ids[],
  run: Run,
): Promise<Study> {
  const gathered = await run.timed('gather', () => engine.gather(columns.candidates, seeds))
  const { sample, table, baseRows } = gathered
  checkOneRowEach(sample.ids, engine.base.name, engine.id)
  return run.timed('profile', () => {
    const inferred = inferFeatures(columns, sample.frame, engine.base.name, baseRows)
    const inference = plan.method === 'lucene' ? searchable(inferred, engine.base.name) : inferred
    const encoded = encodeFrame(inference.features, sample.frame, table, sample.rows)
    const profile = { features: inference.features, sample: encoded, ids: sample.ids, rows: sample.rows, baseRows }
    const filled = Object.fromEntries([...encoded].map(([column, series]) => [column, filledShare(series)]))
    return { plan, engine, gathered, inference, profile, filled }
  })
}
