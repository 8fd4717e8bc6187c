import { expect, test } from 'vitest'
import { randomFrom } from '../support/random.js'
import { workspace } from '../support/workspace.js'
import { csvOf, customers, expandAmong, idsOf, shareOf } from './customers.js'

const users = customers(6000)
const buys = (user) => user.buys
const buyers = users.filter(buys).slice(0, 300)

test('one kind of buyer gets one crowd vector, and nearly the lift of knowing what makes a buyer', async () => {
  const found = await expandAmong(workspace(), users, buyers)
  const others = users.filter((user) => !buyers.includes(user))
  const ideal = shareOf(others.toSorted((a, b) => b.wealth - a.wealth).slice(0, found.ids.length), buys)
  expect(shareOf(found.users, buys)).toBeGreaterThan(0.8 * ideal)
  expect(found.model.method).toBe('learned')
  expect(found.quality.personas).toBe(1)
  const scores = found.rows.map((row) => Number(row[2]))
  expect(scores[0]).toBeLessThan(1)
  expect(new Set(scores).size).toBeGreaterThan(0.8 * scores.length)
})

test('unlike kinds of buyer get personas, and all of them are found', async () => {
  const kinds = [({ row }) => row.age < 30 && row.spend > 400, ({ row }) => row.age > 65 && row.spend < 100]
  const isAny = (user) => kinds.some((is) => is(user))
  const found = await expandAmong(workspace(), users, users.filter(isAny).slice(0, 200))
  expect(found.quality.personas).toBeGreaterThan(1)
  expect(found.model.personas).toHaveLength(found.quality.personas)
  for (const is of kinds) expect(found.liftOf(is)).toBeGreaterThan(9)
})

test('columns that matter only together are crossed', async () => {
  const is = ({ row }) => row.visits > 12 && (row.plan === 'plan0' ? row.age < 33 : row.age > 62)
  const found = await expandAmong(workspace(), users, users.filter(is).slice(0, 150))
  expect(found.model.crosses.length).toBeGreaterThan(0)
  expect(found.liftOf(is)).toBeGreaterThan(9.5)
})

test('vectors with a shared direction of noise are whitened', async () => {
  const random = randomFrom(3)
  const rowOf = ({ id, wealth }) => {
    const shared = 20 * random()
    const values = Array.from({ length: 12 }, (_, i) => (shared + random() + (i < 6 ? wealth : 0)).toFixed(3))
    return { id, embedding: `"[${values}]"` }
  }
  const found = await expandAmong(workspace(), users, buyers, { rowOf })
  expect(found.manifest.features).toEqual({ embedding: 'vector' })
  expect(found.liftOf(buys)).toBeGreaterThan(6)
})

test('tags too rare for the sample are found in a large base', async () => {
  const here = workspace()
  // One user in 400 has one of 50 telling tags, so each has 30 holders, of whom the sample has 5.
  await here.parquet(
    'base.parquet',
    `SELECT i AS id, hash(i, 1) % 50 AS age, list_concat(
       ['a' || hash(i, 2) % 30, 'b' || hash(i, 3) % 3000, 'c' || hash(i, 4) % 100000],
       CASE WHEN i % 400 = 0 THEN ['niche' || i // 400 % 50] ELSE [] END,
       CASE WHEN i % 400 > 0 THEN ['d' || hash(i, 5) % 500] ELSE [] END) AS tags
     FROM range(600000) AS t(i)`,
  )
  await here.parquet('seed.parquet', 'SELECT i * 400 AS id FROM range(400) AS t(i)')
  const { ids, manifest } = await here.expand('--base base.parquet --seed seed.parquet --n 1100')
  expect(manifest.ignored).toEqual({})
  expect(shareOf(ids, (id) => id % 400 === 0)).toBeGreaterThan(0.95)
})

test('a single seed finds its like, with no estimate', async () => {
  const seed = users.find(({ row }) => row.town === 'hills' && row.interests.includes('golf') && row.spend > 1000)
  const found = await expandAmong(workspace(), users, [seed])
  expect(found.quality).toBeNull()
  expect(found.liftOf(buys)).toBeGreaterThan(3)
})

test('a seed of the whole base still gives a ranking', async () => {
  const few = users.slice(0, 200)
  const found = await expandAmong(workspace(), few, few, { flags: '--include-seed' })
  expect(found.ids).toHaveLength(20)
  expect(found.warnings).toContain('seed_like_base')
})

test('a weight in the config raises a column, and 0 takes it out', async () => {
  const here = workspace()
  const withWeights = (features) => {
    here.write('config.json', JSON.stringify({ features }))
    return expandAmong(here, users, buyers, { flags: '--config config.json' })
  }
  const visitsOften = ({ row }) => row.visits > 15
  const [plain, raised] = [await withWeights({}), await withWeights({ visits: { weight: 5 } })]
  expect(raised.liftOf(visitsOften)).toBeGreaterThan(1.15 * plain.liftOf(visitsOften))
  expect((await withWeights({ spend: { weight: 0 } })).csv).toBe((await withWeights({ spend: 'ignore' })).csv)
})

test('--seed-weight draws the audience toward the heavier seeds', async () => {
  const here = workspace()
  const isYoung = ({ row }) => row.age < 40
  here.write('base.csv', csvOf(users.map(({ row }) => row)))
  here.write('seed.csv', csvOf(buyers.map((user) => ({ id: user.id, value: isYoung(user) ? 50 : 1 }))))
  const young = new Set(users.filter(isYoung).map(({ id }) => id))
  const youngShare = async (flags) =>
    shareOf((await here.expand(`--base base.csv --seed seed.csv --n 300 ${flags}`)).ids, (id) => young.has(id))
  expect(await youngShare('')).toBeLessThan(0.55)
  expect(await youngShare('--seed-weight value')).toBeGreaterThan(0.8)
})

test('the form and order of a seed, and the other audiences, change nothing', async () => {
  const here = workspace()
  const rows = buyers.map(({ row }) => row)
  const anonymous = rows.map(({ id: _, ...features }) => features)
  here.write('base.csv', csvOf(users.map(({ row }) => row)))
  const seeds = {
    other: idsOf(users.filter(({ row }) => row.town === 'town3')),
    list: idsOf(buyers),
    table: csvOf(rows.toReversed()),
    anonymous: csvOf(anonymous),
    reversed: csvOf(anonymous.toReversed()),
  }
  for (const [name, text] of Object.entries(seeds)) here.write(`${name}.csv`, text)
  const alone = await here.expand('--base base.csv --seed list.csv --n 500')
  await here.expand(
    `--base base.csv --n 500 ${Object.keys(seeds)
      .map((name) => `--seed ${name}.csv`)
      .join(' ')}`,
  )
  expect(here.latest('list').csv).toBe(alone.csv)
  expect(here.latest('table').csv).toBe(alone.csv)
  expect(here.latest('reversed').csv).toBe(here.latest('anonymous').csv)
})

test('--disjoint sorts users into their own groups, whatever the sizes of the seeds', async () => {
  const here = workspace()
  const groups = {
    young: ({ row }) => row.age < 38,
    middle: ({ row }) => row.age >= 38 && row.age < 58,
    old: ({ row }) => row.age >= 58,
  }
  here.write('base.csv', csvOf(users.map(({ row }) => row)))
  for (const [i, [name, is]] of Object.entries(groups).entries())
    here.write(`${name}.csv`, idsOf(users.filter(is).slice(0, [60, 200, 900][i])))
  await here.expand(
    '--base base.csv --seed young.csv --seed middle.csv --seed old.csv --n 100% --disjoint --include-seed',
  )
  const right = Object.entries(groups).flatMap(([name, is]) =>
    here.latest(name).ids.filter((id) => is(users[Number(id.slice(1))])),
  )
  expect(right.length / users.length).toBeGreaterThan(0.9)
})
