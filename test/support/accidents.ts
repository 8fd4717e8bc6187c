import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect } from 'vitest'
import { expectWhole } from './customers.js'
import { ROOT } from './workspace.js'

/** The environment in which faults.js makes this go wrong. */
export function fault(settings) {
  return {
    FAULT: JSON.stringify(settings),
    NODE_OPTIONS: `--import=${pathToFileURL(join(ROOT, 'test/support/faults.js'))}`,
  }
}

/** Checks that an audience's folder holds only `latest` and this many whole runs. */
export function expectTidy(home, runs) {
  const names = readdirSync(home)
  expect(names.filter((name) => !/^\d{4}-/.test(name))).toEqual(['latest'])
  expect(names).toHaveLength(runs + 1)
  for (const name of names) expectWhole(join(home, name))
}
