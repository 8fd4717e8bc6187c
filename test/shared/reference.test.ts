import { readdirSync, readFileSync } from 'node:fs'
import { test } from 'vitest'
import { literal, sql } from '../support/duckdb.js'
import { expectScores, referenceScores } from '../support/reference.js'
import { workspace } from '../support/workspace.js'
import { shared } from './support.js'

const TABLES = readdirSync(shared('data')).filter((name) => !name.includes('.'))

test.each(TABLES)('scores on %s equal the plain reference', async (name) => {
  const [base, seed] = [shared('data', name, 'users.parquet'), shared('data', name, 'seeds/large-0.csv')]
  const { rows, manifest } = await workspace().expand([
    '--base',
    base,
    '--seed',
    seed,
    '--method',
    'mean',
    '--n',
    '100%',
    '--include-seed',
  ])
  const features = Object.entries(manifest.features)
  const columns = features.map(([column, kind]) => `"${column}"${kind === 'number' ? '::DOUBLE' : ''} AS "${column}"`)
  const users = await sql(`SELECT user_id, ${columns} FROM ${literal(base)}`)
  const seedIds = readFileSync(seed, 'utf8').trim().split('\n').slice(1)
  expectScores(
    rows,
    referenceScores(users, Object.fromEntries(features.map(([column, kind]) => [column, { kind }])), seedIds),
  )
})
