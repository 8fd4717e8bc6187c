import { expect, test } from 'vitest'
import { CUSTOMERS, csvOf, customers, KINDS, SEED } from './customers.js'

const byTag = CUSTOMERS.flatMap(({ interests, ...user }) =>
  (interests.length ? interests : [null]).map((tag, i) => ({ ...user, interests: tag, position: i })),
)
const byName = CUSTOMERS.flatMap(({ user_id, ...facts }) =>
  Object.entries(facts).flatMap(([name, values]) => [values].flat().map((value) => ({ user_id, name, value }))),
)

test('a row for each user and tag is the wide table, less the columns that differ within a user', async () => {
  const space = await customers()
  space.write(
    'long.csv',
    csvOf(byTag.toReversed(), { spell: { user_id: (id, i) => [id, ` ${id}`, `${id}.0`][i % 3] } }),
  )
  const { manifest } = await space.expectClean('--base long.csv --long interests')
  expect(manifest.features).toEqual(KINDS)
  expect(manifest.ignored).toEqual({ position: expect.stringContaining('differs between the rows of one user') })

  space.write('seed.csv', csvOf(byTag.filter(({ user_id }) => SEED.includes(user_id))))
  await space.expectClean('--base long.csv --long interests --seed seed.csv')
  expect(await space.refusal('--base long.csv')).toMatch(/repeat an id.*--long.*single partition/)
})

test('a row for each user, name and value is the wide table, also from a partitioned folder', async () => {
  const space = await customers()
  space.write('long.csv', csvOf(byName))
  expect((await space.expectClean('--base long.csv --long name,value')).manifest.features).toEqual(KINDS)
  await space.copy('long', `FROM read_csv('${space.path('long.csv')}')`, 'FORMAT parquet, PARTITION_BY name')
  await space.expectClean('--base long --long name,value')
})

test('one user whose rows disagree loses that value, and the others keep the column', async () => {
  const space = await customers()
  space.write('long.csv', csvOf([...byTag, { ...byTag.find(({ user_id }) => user_id === 1007), age: 99 }]))
  const { column } = await space.inspect('--base long.csv --long interests')
  expect(column.age).toMatchObject({ kind: 'number', missing: 16 / 240 })
})

test('a value that the rows of one user spell in several ways is one value', async () => {
  const space = await customers()
  const ways = {
    age: (age) => [age, `${age}.0`, 'NULL'],
    city: (city) => [city, city.toUpperCase(), city.normalize('NFD')],
    member: (member) => [member, member ? 'YES' : 'no', member ? 1 : 0],
    joined: (day) => [day, day.replaceAll('-', '/'), `${day} 00:00:00`],
  }
  const respelled = (way) => (name, value) => (value === null ? null : (ways[name]?.(value)[way] ?? value))
  const tagged = [0, 1, 2].flatMap((way) =>
    byTag.map((row) =>
      Object.fromEntries(Object.entries(row).map(([name, value]) => [name, respelled(way)(name, value)])),
    ),
  )
  space.write('tagged.csv', csvOf(tagged))
  await space.expectClean('--base tagged.csv --long interests')
  const named = [0, 1].flatMap((way) => byName.map((row) => ({ ...row, value: respelled(way)(row.name, row.value) })))
  space.write('named.csv', csvOf(named))
  expect((await space.expectClean('--base named.csv --long name,value')).manifest.features).toEqual(KINDS)
})

test('a second number under one name is an error with its row', async () => {
  const space = await customers()
  space.write('long.csv', `${csvOf(byName)}1007,Age,99\n`)
  expect(await space.refusal('--base long.csv --long name,value')).toContain(
    `row ${byName.length + 1}: this user already has another number`,
  )
})

test('options that cannot go with --long are refused', async () => {
  const space = await customers()
  expect(await space.refusal('--long city --number-rows')).toMatch(/--long needs an id/)
  expect(await space.refusal('--long-weight age')).toMatch(/needs --long/)
  expect(await space.refusal('--long topic')).toMatch(/no column "topic", which --long names/)
})
