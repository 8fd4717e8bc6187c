import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect } from 'vitest'
import { execute, ROOT } from '../support/workspace.js'

export const shared = (...names) => join(ROOT, '../shared', ...names)

/** Where .ci/checks/shared.sh installs Polars and parquetjs. */
export const WRITERS = process.env.LOOKALIKE_WRITERS ?? join(homedir(), '.cache/lookalike-writers')

/** Runs a script of this folder, by default in the Python that has pyarrow, and returns what it prints. */
export async function python(script, args, program = join(ROOT, 'bench/peers/python')) {
  const { code, stdout, stderr } = await execute(program, [join(ROOT, 'test/shared', script), ...args])
  expect(code, stderr).toBe(0)
  return stdout
}
