import fc from 'fast-check'
import { expect, test } from 'vitest'
import { literal } from './support/duckdb.js'
import { randomFrom } from './support/random.js'
import { expectScores, referenceScores } from './support/reference.js'
import { workspace } from './support/workspace.js'

const WORDS = ['red', 'Red ', 'RED', 'café', 'cafe\u0301', '母婴', 'a, b', '', ' ']
const word = (random, spread) =>
  random() < 0.5 ? WORDS[Math.floor(random() * WORDS.length)] : `w${Math.floor(random() * spread)}`
const several = (random, make) => Array.from({ length: Math.floor(random() ** 3 * 30) }, make)

/** Each way to store a column: its kind, its SQL type, and how to make a value. */
const COLUMNS = {
  small: ['number', 'INTEGER', (random) => Math.floor(random() * 20) - 5],
  large: ['number', 'BIGINT', (random) => 1e12 + Math.floor(random() * 1e6)],
  real: ['number', 'DOUBLE', (random) => (random() - 0.3) * 1000],
  single: ['number', 'FLOAT', (random) => Math.fround(random())],
  money: ['number', 'DECIMAL(9,2)', (random) => Math.floor(random() * 1e5 - 2e4) / 100],
  wide_money: ['number', 'DECIMAL(30,2)', (random) => Math.floor(random() * 1e5 - 2e4) / 100],
  day: ['date', 'DATE', (random) => new Date(1.6e12 + random() * 1e11).toISOString().slice(0, 10)],
  moment: ['date', 'TIMESTAMP', (random) => new Date(1.6e12 + random() * 1e11).toISOString()],
  flag: ['category', 'BOOLEAN', (random) => random() < 0.3],
  colour: ['category', 'VARCHAR', (random) => word(random, 5)],
  place: ['category', 'VARCHAR', (random) => word(random, 3000)],
  code: ['category', 'INTEGER', (random) => Math.floor(random() * 7)],
  likes: ['tags', 'VARCHAR[]', (random) => several(random, () => (random() < 0.05 ? null : word(random, 400)))],
  items: ['tags', 'BIGINT[]', (random) => several(random, () => Math.floor(random() * 50))],
  rated: [
    'tags',
    'STRUCT(key VARCHAR, value DOUBLE)[]',
    (random) => several(random, () => ({ key: word(random, 9), value: random() < 0.1 ? null : random() * 3 })),
  ],
  taste: [
    'vector',
    'FLOAT[]',
    (random) => Array.from({ length: 7 }, () => (random() < 0.02 ? null : Math.fround(random() - 0.4))),
  ],
}

const column = fc.record({
  name: fc.constantFrom(...Object.keys(COLUMNS)),
  missing: fc.constantFrom(0, 0, 0.1, 0.8),
  weight: fc.constantFrom(1, 1, 0.5, 3),
  scale: fc.constantFrom('standard', 'standard', 'standard', 'none'),
})
const table = fc.record({
  columns: fc.uniqueArray(column, { minLength: 1, maxLength: 9, size: 'max', selector: ({ name }) => name }),
  rows: fc.constantFrom(40, 700, 9000),
  seeds: fc.integer({ min: 1, max: 30 }),
  codec: fc.constantFrom('uncompressed', 'snappy', 'gzip', 'zstd', 'lz4_raw', 'brotli'),
  layout: fc.subarray(['ROW_GROUP_SIZE 2048', 'PARQUET_VERSION v2', 'DICTIONARY_SIZE_LIMIT 10']),
  chance: fc.integer(),
})

test('scores equal the plain reference, over kinds, nulls and layouts', async () => {
  const space = workspace()
  const holds = fc.asyncProperty(table, async ({ columns, rows, seeds, codec, layout, chance }) => {
    const random = randomFrom(chance)
    const cells = () => columns.map(({ name, missing }) => [name, random() < missing ? null : COLUMNS[name][2](random)])
    const users = Array.from({ length: rows }, (_, i) => ({ user_id: `u${i}`, ...Object.fromEntries(cells()) }))
    const seedIds = users.slice(0, seeds).map((user) => user.user_id)
    const features = Object.fromEntries(
      columns.map(({ name, weight, scale }) => [
        name,
        { kind: COLUMNS[name][0], weight, ...(COLUMNS[name][0] === 'number' && { scale }) },
      ]),
    )
    const types = ["user_id: 'VARCHAR'", ...columns.map(({ name }) => `${name}: '${COLUMNS[name][1]}'`)]
    space.write('users.json', JSON.stringify(users))
    const query = `FROM read_json(${literal(space.path('users.json'))}, columns = {${types}})`
    await space.parquet('users.parquet', query, [`COMPRESSION ${codec}`, ...layout].join())
    await space.parquet('seed.parquet', `SELECT 'u' || range AS user_id FROM range(${seeds})`)
    space.write('config.json', JSON.stringify({ features }))
    const audience = await space.expand(
      '--base users.parquet --seed seed.parquet --config config.json --method mean --n 100% --include-seed --accept-changes',
    )
    expectScores(audience.rows, referenceScores(users, features, seedIds))
  })
  await fc.assert(holds, { seed: 2, numRuns: 25, endOnFailure: true })
})

test('seeds are left out before the cut, and a short audience is warned of', async () => {
  const space = workspace()
  await space.parquet('users.parquet', 'SELECT range AS user_id, [1.0, range]::FLOAT[] AS taste FROM range(6)')
  await space.parquet('seed.parquet', 'SELECT range AS user_id FROM range(2)')
  const expand = (more) => space.expand(`--base users.parquet --seed seed.parquet --method mean ${more}`)
  expect((await expand('--n 3')).ids).toEqual(['2', '3', '4'])
  expect((await expand('--n 3 --include-seed')).ids).toEqual(['1', '0', '2'])
  expect((await expand('--n 3 --min-score 0.85')).ids).toEqual(['2', '3'])
  const all = await expand('--n 50')
  expect(all.ids).toEqual(['2', '3', '4', '5'])
  expect(all.manifest.warnings.map(({ code }) => code)).toContain('short_audience')
})

test('a map weighs its tags, and a user with no values scores 0', async () => {
  const space = workspace()
  const maps = "(1, MAP {'a': 3, 'b': 4}), (2, MAP {'a': 1}), (3, MAP {'b': 2, 'c': 0}), (4, NULL)"
  await space.parquet('users.parquet', `FROM (VALUES ${maps}) users(user_id, likes)`)
  await space.parquet('seed.parquet', 'SELECT 1 AS user_id')
  const { csv } = await space.expand('--base users.parquet --seed seed.parquet --method mean --n 3')
  expect(csv).toBe('user_id,rank,score\n3,1,0.900000\n2,2,0.800000\n4,3,0.000000\n')
})
