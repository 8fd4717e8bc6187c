// What --engine spark says before any Spark has started. test/spark/ has the rest.
import { chmodSync, existsSync } from 'node:fs'
import { expect, test } from 'vitest'
import { workspace } from './support/workspace.js'

async function refusal(flags, env = {}, w = workspace()) {
  w.write('seed.csv', 'user_id\n1\n')
  const base = flags.includes('--base') ? [] : ['--base', 'users.parquet']
  const args = ['expand', ...base, '--seed', 'seed.csv', '--n', '10', '--quiet', ...flags]
  const result = await w.run(args, { SPARK_HOME: '', PATH: w.folder, ...env })
  expect(existsSync(w.path('out/seed/latest'))).toBe(false)
  return result
}

test.each([
  [[], 'spark-sql is not on PATH. Set SPARK_HOME'],
  [['--where', '"age" > 1'], 'double quotes'],
  [['--where', 'true; DROP TABLE users'], 'a semicolon'],
  [['--where', 'a) OR (true'], 'a bracket is closed that was not opened'],
  [['--where', "city = 'Paris"], 'a quote is not closed'],
  [['--where', 'true /* '], 'a comment is not closed'],
  [['--method', 'lucene'], '--method lucene does not run on Spark'],
  [['--number-rows'], '--number-rows does not run on Spark'],
  [['--long', 'tag'], '--long does not run on Spark'],
  [['--base', 'users.csv.gz'], 'is not Parquet'],
])('--engine spark %j is refused', async (flags, cause) => {
  const { code, stderr } = await refusal(['--engine', 'spark', ...flags])
  expect(stderr).toContain(cause)
  expect(code).toBe(2)
})

test.each([[['--dry-run']], [['--spark-master', 'local']]])('%j needs --engine spark', async (flags) => {
  const { code, stderr } = await refusal(flags)
  expect(stderr).toContain(`${flags[0]} is for Spark. Add --engine spark`)
  expect(code).toBe(2)
})

test('a SPARK_HOME without Spark is named', async () => {
  const { stderr } = await refusal(['--engine', 'spark'], { SPARK_HOME: '/no/spark' })
  expect(stderr).toContain('SPARK_HOME is /no/spark, which has no bin/spark-sql')
})

test('a Spark on PATH that cannot start is quoted', async () => {
  const w = workspace()
  w.write('spark-sql', '#!/bin/sh\necho "JAVA_HOME is not set" >&2\nexit 1\n')
  chmodSync(w.path('spark-sql'), 0o755)
  const { code, stderr } = await refusal(['--engine', 'spark'], {}, w)
  expect(stderr).toContain('Spark could not start:\n  JAVA_HOME is not set')
  expect(code).toBe(1)
})
