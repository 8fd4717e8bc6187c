import { openSeed } from '../audience/seed.js'
import { InputError, messageOf } from '../errors.js'
import type { Run } from '../run.js'
import type { Users } from '../scan/gather.js'
import { IdIndex } from '../table/id-index.js'
import type { Base } from '../table/open-base.js'
import { hasChanged, type PastRun } from './past-run.js'
import type { Bar } from './standing.js'

/** Whether a bar holds for the user at this position. */
type Test = (position: number) => boolean

interface Inquiry {
  past: PastRun
  base: Base
  users: Users
  run: Run
}

async function inSeed({ past: { options, manifest }, base, users, run }: Inquiry): Promise<Test> {
  if (options.include_seed) return () => false
  const { ids, table } = await openSeed(options, base.id, { ...options, audiences: [] }, run)
  if (hasChanged(manifest, 'seed', table.inputs))
    run.warnings.push({ code: 'seed_changed', message: `The seed ${table.name} has changed since the run.` })
  const index = new IdIndex(ids)
  return (position) => index.find(users.ids, position) >= 0
}

const TESTS: [Bar, (inquiry: Inquiry) => Promise<Test>][] = [['seed', inSeed]]

/** For each user, all that makes them ineligible. An input that can no longer be read gets a warning. */
export async function barsOf(past: PastRun, base: Base, users: Users, run: Run): Promise<Bar[][]> {
  const bars = Array.from(users.rows, (): Bar[] => [])
  for (const [bar, prepare] of bars.length ? TESTS : []) {
    try {
      const holds = await prepare({ past, base, users, run })
      for (const [position, own] of bars.entries()) if (holds(position)) own.push(bar)
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      run.warnings.push({
        code: 'not_checked',
        message: `The status "${bar}" could not be checked. ${messageOf(error)}`,
      })
    }
  }
  return bars
}
