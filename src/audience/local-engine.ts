import type { Plan } from '../config/plan.js'
import { LookalikeError } from '../errors.js'
import type { Run } from '../run.js'
import type { Entry } from '../scan/contest.js'
import { samplePass } from '../scan/sample-pass.js'
import { scorePass } from '../scan/score-pass.js'
import { threadsFor } from '../scan/slices.js'
import { openBase } from '../table/open-base.js'
import { type RowSet, sizeOf } from '../table/row-set.js'
import type { Engine, Order, Selection } from './engine.js'
import { scoreFloor, tierEnds } from './sizes.js'

/** Scans the base on this machine. */
export async function localEngine(plan: Plan, run: Run): Promise<Engine> {
  const base = await openBase(plan, run)
  const { table, id } = base
  run.pool.start(threadsFor(table))
  let withoutId: RowSet

  function settle({ plan: audience, model, seeds }: Order): { entry: Entry } & Omit<Selection, 'ranking'> {
    const seedRows = audience.include_seed ? new Int32Array() : seeds.rows.toSorted()
    const eligible = table.rows - sizeOf(withoutId) - seedRows.length
    const ends = tierEnds(audience, eligible)
    const entry = {
      model,
      seedRows,
      barred: [withoutId],
      size: Math.min(ends[ends.length - 1], eligible),
      floor: scoreFloor(audience),
    }
    return { entry, table, tierEnds: ends, filtered: 0, excluded: 0, eligible }
  }

  return {
    base: table,
    id,
    async gather(readings, seeds) {
      const found = await samplePass(base, readings, seeds, run)
      withoutId = found.withoutId
      return { sample: found.sample, seeds: found.seeds, table, baseRows: table.rows, rowsWithoutId: sizeOf(withoutId) }
    },
    async select(orders, profile) {
      const settled = orders.map((order) => {
        try {
          return settle(order)
        } catch (error) {
          if (error instanceof LookalikeError) return error
          throw error
        }
      })
      const entries = settled.flatMap((each) => (each instanceof Error ? [] : [each.entry]))
      const rankings = entries.length ? await scorePass(base, entries, plan.disjoint ?? false, profile, run) : []
      return settled.map((each) => {
        if (each instanceof Error) return each
        const { entry, ...counts } = each
        return { ...counts, ranking: rankings[entries.indexOf(entry)] }
      })
    },
  }
}
