import { expect, test } from 'vitest'
import { CUSTOMERS, csvOf, customers, SEED, TABLE } from './customers.js'
import { xlsxOf } from './xlsx.js'

const LARGE = ['9007199254740992', '9007199254740993', '9007199254740994']
const usersWith = (ids) => `SELECT unnest([${ids}]) AS user_id, unnest([1.5, 2.5, 4]) AS spend`

test.each(['CSV', 'JSON Lines', 'BIGINT', 'UBIGINT', 'DECIMAL(20, 0)'])(
  'ids past 2⁵³ stay apart in %s',
  async (type) => {
    const space = await customers()
    if (type === 'CSV') await space.copy('users', usersWith(LARGE), 'FORMAT csv')
    else if (type === 'JSON Lines') await space.copy('users', usersWith(LARGE), 'FORMAT json')
    else await space.parquet('users', usersWith(LARGE.map((id) => `${id}::${type}`)))
    space.write('seed.txt', `${LARGE[1]}\n`)
    expect((await space.expand('--base users --seed seed.txt')).ids).toEqual([LARGE[0], LARGE[2]])
  },
)

const UUIDS = [1, 2, 3].map((n) => `0000000${n}-aaaa-4bbb-8ccc-dddddddddddd`)

test.each([
  ['text', ["'42'", "'0042'", "'42e0'"], ['42', '0042', '42e0']],
  ['UUID', UUIDS.map((id) => `'${id}'::UUID`), UUIDS],
  ['binary', ['ff01', 'fe01', 'fd01'].map((hex) => `unhex('${hex}')`), ['ff01', 'fe01', 'fd01']],
])('%s ids are written back exactly', async (type, stored, ids) => {
  const space = await customers()
  await space.copy('users', usersWith(stored), type === 'text' ? 'FORMAT csv' : 'FORMAT parquet')
  space.write('seed.txt', `${ids[0]}\n`)
  expect((await space.expand('--base users --seed seed.txt')).ids).toEqual(ids.slice(1))
})

const SEEDS = {
  'seed.txt': `\uFEFF${SEED.map((id) => `${id}  \r\n\r\n`).join('')}${SEED[3]}`,
  'pandas.csv': `,User ID,note\n${SEED.map((id, i) => `${i},${id}.0,"a, b"\n`).join('')}`,
  'bare.csv': SEED.map((id) => `${id};gold;12,50\n`).join(''),
  'titled.csv': `Best customers of 2024\n\nmembers\n${SEED.join('\n')}`,
  'seed.jsonl': SEED.map((id, i) => (i % 2 ? `{"user_id": ${id}}\n` : `{"USER_ID": "${id}"}\n`)).join(''),
  'seed.xlsx': xlsxOf({ Seed: SEED.map((id) => [id]) }),
}

test.each(Object.keys(SEEDS))('%s is the same seed', async (name) => {
  const space = await customers()
  space.write(name, SEEDS[name])
  const { manifest } = await space.expectClean(`--seed ${name}`)
  expect(manifest.counts).toMatchObject({ seed_rows: SEED.length, seed_found: SEED.length })
})

test('whole doubles match integers, and ids that were rounded are an error', async () => {
  const space = await customers()
  await space.parquet('doubles.parquet', `SELECT unnest([${SEED}])::DOUBLE AS user_id`)
  await space.expectClean('--seed doubles.parquet')
  space.write('rounded.csv', 'user_id\n1000\n1.23457E+17\n')
  expect(await space.refusal('--seed rounded.csv')).toMatch(
    /rounded\.csv, row 2.*"1\.23457E\+17".*rounding.*spreadsheet/,
  )
  space.write('rounded.xlsx', xlsxOf({ Seed: [['user_id'], [123456789012346000]] }))
  expect(await space.refusal('--seed rounded.xlsx')).toMatch(/rounded\.xlsx, row 1.*rounding/)
})

test('a list without a header keeps a first id that looks like a word', async () => {
  const space = await customers()
  space.write('users.csv', 'user_id,spend\nalice,1\nbob,2\nu3,3\nu4,5\n')
  space.write('seed.csv', 'alice\nu3\nu4\n')
  expect((await space.expand('--base users.csv --seed seed.csv')).ids).toEqual(['bob'])
})

test('a seed may name its users by e-mail or phone, or by `match`', async () => {
  const space = await customers()
  await space.parquet(
    'users.parquet',
    `SELECT *, 'u' || user_id || '@example.com' AS email, '+1415555' || user_id AS phone, 'c' || user_id AS crm FROM ${TABLE}`,
  )
  space.write('emails.txt', SEED.map((id) => `U${id}@Example.com\n`).join(''))
  space.write('phones.csv', `Name,Mobile\n${SEED.map((id) => `Someone,(415) 555-${id}\n`).join('')}`)
  space.write('shop.csv', `id,Reference\n${SEED.map((id, i) => `${i},c${id}\n`).join('')}`)
  space.write('shop.yaml', 'seed: { file: shop.csv, match: { Reference: crm } }')
  await space.expectClean('--seed emails.txt')
  await space.expectClean('--seed phones.csv --region US')
  const { code, stderr } = await space.run('expand --base users.parquet --config shop.yaml --n 100% --method mean')
  expect(code, stderr).toBe(0)
  expect(space.latest('shop').csv).toBe((await space.expand()).csv)
})

test('a seed that the base lacks is an error with ids from both, and under half found is a warning', async () => {
  const space = await customers()
  space.write('seed.csv', 'user_id\nx1\nx2\n')
  expect(await space.refusal('--seed seed.csv')).toMatch(/ids like "x1", "x2", and the base like "\d+"/)
  space.write('seed.csv', 'user_id\nx1\nx2\n1000\n')
  const { stderr, ids } = await space.expand('--seed seed.csv')
  expect(ids).toHaveLength(CUSTOMERS.length - 1)
  expect(stderr).toMatch(/Only 1 of the seed's 3 users/)
  expect(stderr).toMatch(/Under 100 seeds say little/)
})

test('exclusion lists may be workbooks or text, and must be there and match', async () => {
  const space = await customers()
  const { ids } = await space.expand()
  space.write('a.xlsx', xlsxOf({ List: [['Customer ID'], [Number(ids[0])]] }))
  space.write('b.txt', `${ids[1]}\n`)
  expect((await space.expand('--exclude a.xlsx --exclude b.txt')).ids).toEqual(ids.slice(2))

  const lists = { 'empty.csv': '', 'strangers.csv': 'user_id\n5\n', 'damaged.xlsx': 'PK', 'missing.csv': null }
  for (const [name, content] of Object.entries(lists)) if (content !== null) space.write(name, content)
  const optional = (names) =>
    space.write('optional.json', JSON.stringify({ exclude: names.map((file) => ({ file, optional: true })) }))
  for (const name of ['empty.csv', 'strangers.csv']) expect(await space.refusal(`--exclude ${name}`)).toContain(name)
  optional(['empty.csv', 'strangers.csv'])
  await space.expectClean('--config optional.json')
  for (const name of ['damaged.xlsx', 'missing.csv']) {
    optional([name])
    expect(await space.refusal('--config optional.json')).toContain(name)
  }
})

test('a repeated id is delivered once by its best row, and a row without an id never', async () => {
  const space = await customers()
  space.write(
    'users.csv',
    'user_id,city,plan\n1,Lyon,a\n2,Leeds,b\n2,Lyon,a\n3,Lyon,b\n,Lyon,a\n1,Lyon,a\n4,Lyon,a\n4,Lyon,b\n5,,\n',
  )
  space.write('seed.csv', 'user_id\n1\n')
  space.write('out.txt', '4\n')
  const { rows, manifest } = await space.expand('--base users.csv --seed seed.csv --exclude out.txt --n 50')
  expect(rows).toEqual([
    ['2', '1', '1.000000'],
    ['3', '2', '0.750000'],
    ['5', '3', '0.000000'],
  ])
  expect(manifest.counts.without_id).toBe(1)
})

test('of six users, the two seeds are left out before the cut', async () => {
  const space = await customers()
  space.write('users.csv', csvOf(CUSTOMERS.slice(1, 7)))
  space.write('seed.csv', '1007\n1014\n')
  expect((await space.expand('--base users.csv --seed seed.csv --n 3')).ids).toHaveLength(3)
  const { ids, stderr } = await space.expand('--base users.csv --seed seed.csv --n 50')
  expect(ids.toSorted()).toEqual(['1021', '1028', '1035', '1042'])
  expect(stderr).toMatch(/Warning.* 4 /)
  space.write('seed.csv', csvOf(CUSTOMERS.slice(1, 7), { columns: ['user_id'] }))
  expect(await space.refusal('--base users.csv --seed seed.csv')).toMatch(/eligible/)
})

test('a table without an id column says so, and --number-rows numbers its rows', async () => {
  const space = await customers()
  space.write('users.csv', csvOf(CUSTOMERS.map(({ user_id, ...user }) => user)))
  expect(await space.refusal('--base users.csv')).toMatch(/no id column.*--id.*--number-rows/)
  const rowOf = (id) => String((id - 1000) / 7 + 1)
  space.write('seed.txt', SEED.map(rowOf).join('\n'))
  const numbered = await space.expand('--base users.csv --number-rows --seed seed.txt')
  const scores = (rows, idOf) => Object.fromEntries(rows.map(([id, , score]) => [idOf(id), score]))
  expect(scores(numbered.rows, String)).toEqual(scores((await space.expand()).rows, rowOf))

  space.write('users.csv', '31,12.5,Lyon\n45,3,Leeds\n')
  expect(await space.refusal('--base users.csv --number-rows')).toMatch(/no header/)
})
