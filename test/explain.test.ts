import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT, workspace } from './support/workspace.js'

const SHOP = ['--base', join(ROOT, 'data-samples/users.parquet'), '--seed', join(ROOT, 'data-samples/seed.csv')]
const FILES = '--base users.parquet --seed seed.parquet'
const millionths = (score) => Math.round(1e6 * Number(score))

async function explain(space, ids, folder = 'out/seed/latest') {
  const { code, stdout, stderr } = await space.run(['explain', folder, ...ids, '--json'])
  expect(code, stderr).toBe(0)
  return JSON.parse(stdout)
}

/** Explains every tenth user of an audience, whose parts must add up to the file's score. */
async function expectSums(space, { rows }) {
  const some = rows.filter((_, i) => i % 10 === 0)
  const { users, base_changed } = await explain(
    space,
    some.map(([id]) => id),
  )
  const sums = users.map(({ id, rank, baseline, contributions }) => [
    id,
    rank,
    contributions.reduce((sum, { contribution }) => sum + millionths(contribution), millionths(baseline)),
  ])
  expect(sums).toEqual(some.map(([id, rank, score]) => [id, Number(rank), millionths(score)]))
  // Whatever the parts failed to explain would be put down to the score's limits.
  for (const { score, contributions } of users)
    if (score > 0 && score < 1) expect(contributions.filter(({ column }) => column === null)).toEqual([])
  expect(base_changed).toBe(false)
  return users
}

async function writeSmallTable(space, spend = 'i / 4') {
  await space.parquet(
    'users.parquet',
    `SELECT i AS user_id, ${spend} AS spend, i % 10 AS visits FROM range(300) AS t(i)`,
  )
  await space.parquet('seed.parquet', 'SELECT 280 + range AS user_id FROM range(20)')
}

test.each(['learned', 'mean', 'lucene'])(
  'under %s, the parts add up to the score in the audience file',
  async (method) => {
    const space = workspace()
    await expectSums(space, await space.expand([...SHOP, '--n', '100%', '--method', method]))
  },
)

test.each(['learned', 'mean', 'lucene'])('under %s, so they do for text, weighted tags and vectors', async (method) => {
  const space = workspace()
  await space.parquet(
    'users.parquet',
    `SELECT i AS user_id, CASE WHEN i % 30 > 0 THEN 'Word' || i % 7 || ' word' || i % 11 || ' word' || i % 3 END AS bio,
       MAP { 'a' || i % 5: 1 + i % 4, 'b' || i % 9: 0.5 } AS likes, [sin(i % 7), cos(i), 1.5]::DOUBLE[] AS embedding
     FROM range(2000) AS t(i)`,
  )
  await space.parquet('seed.parquet', 'SELECT 14 * range AS user_id FROM range(140)')
  space.write('config.yaml', 'features: { bio: { kind: text, boost: { word0: 2 } } }')
  const users = await expectSums(space, await space.expand(`${FILES} --n 100% --method ${method} --config config.yaml`))
  expect(users[0].contributions).toContainEqual({ column: 'bio', value: 'word0', contribution: expect.any(Number) })
})

test('so they do where the seed is of several kinds, and columns matter only together', async () => {
  const space = workspace()
  const users = `SELECT i AS user_id, (hash(i, 1) % 100)::INT AS x, (hash(i, 2) % 100)::INT AS y, 'k' || hash(i, 3) % 4 AS kind,
    ['t' || hash(i, 4) % 4, 'u' || hash(i, 5) % 9] AS tags FROM range(20000) AS t(i)`
  await space.parquet('users.parquet', users)
  await space.parquet(
    'seed.parquet',
    `SELECT user_id FROM (${users}) WHERE user_id % 3 = 0 AND (x < 50) = (y < 50) AND (kind = 'k0') = ('t0' IN tags)`,
  )
  const audience = await space.expand(`${FILES} --n 5000`)
  const model = JSON.parse(audience.file('model.json'))
  expect(model.personas.length + (model.crosses?.length ?? 0)).toBeGreaterThan(1)
  await expectSums(space, audience)
})

test('each tag gets its own part of the cosine, and a sensitive column shows no value', async () => {
  const space = workspace()
  space.write('users.csv', 'user_id,tags,religion\n1,A|b,x\n2,A|c,x\n3,A|b|d,x\n4,e,y\n')
  space.write('seed.csv', 'user_id\n1\n2\n')
  space.write('config.yaml', 'features: { tags: tags, religion: category }')
  await space.expand('--base users.csv --seed seed.csv --n 1 --method mean --config config.yaml')
  const [user] = (await explain(space, ['3'])).users
  // The seeds sum to (a 2, b 1, c 1, x 2), of length √10; the user's vector has length 2.
  const part = (count) => expect.closeTo(0.5 * (count / Math.sqrt(10) / 2), 5)
  expect(user.baseline).toBe(0.5)
  expect(user.contributions).toHaveLength(3)
  expect(user.contributions).toEqual(
    expect.arrayContaining([
      { column: 'tags', value: 'A', contribution: part(2) },
      { column: 'religion', value: null, contribution: part(2) },
      { column: 'tags', value: 'b', contribution: part(1) },
    ]),
  )
})

test.each(['csv', 'parquet', 'arrow'])('it says why each user is in or out of a %s audience', async (format) => {
  const space = workspace()
  await writeSmallTable(space)
  space.write('opt-outs.csv', 'user_id\n279\n')
  const options = `--n 100 --method mean --exclude opt-outs.csv --where user_id<>278 --control 20% --format ${format}`
  const { manifest } = await space.expand(`${FILES} ${options}`)
  const { users } = await explain(
    space,
    Array.from({ length: 301 }, (_, i) => String(i)),
    'out/seed',
  )
  const having = (wanted) => users.filter(({ status }) => status === wanted).map(({ id }) => id)
  expect([having('excluded'), having('filtered'), having('not_in_base')]).toEqual([['279'], ['278'], ['300']])
  expect(['seed', 'delivered', 'control', 'below_cut'].map((status) => having(status).length)).toEqual([
    20,
    manifest.files[`audience.${format}`].rows,
    manifest.files['control.csv'].rows,
    178,
  ])
})

test('it knows of --min-score and --disjoint', async () => {
  const space = workspace()
  await writeSmallTable(space)
  await space.parquet('low.parquet', 'SELECT range AS user_id FROM range(20)')
  await space.expand(`${FILES} --seed low.parquet --n 100% --method mean --disjoint --min-score 0.3`)
  const { users } = await explain(space, ['270', '140', '25'])
  expect(users.map(({ status }) => status)).toEqual(['delivered', 'other_audience', 'below_cut'])
  expect(users[2].reason).toContain('--min-score')
})

test('ids stay exact', async () => {
  const space = workspace()
  const ids = ['0042', '42', '1e3', '-Nx3k', '=1+1', 'NA', '9007199254740993']
  await space.parquet(
    'users.parquet',
    `SELECT id AS user_id, i AS spend FROM unnest(['a', 'b', ${ids.map((id) => `'${id}'`)}]) WITH ORDINALITY AS t(id, i)`,
  )
  space.write('seed.csv', 'user_id\na\nb\n')
  await space.expand('--base users.parquet --seed seed.csv --n 100% --method mean')
  const { stdout } = await space.run(['explain', 'out/seed/latest', '--json', '--', ...ids])
  expect(JSON.parse(stdout).users.map(({ id, status }) => [id, status])).toEqual(ids.map((id) => [id, 'delivered']))
})

test('it says when the base has changed, and gives both scores', async () => {
  const space = workspace()
  await writeSmallTable(space)
  const [[id, , score]] = (await space.expand(`${FILES} --n 10 --method mean`)).rows
  await writeSmallTable(space, '75 - i / 4')
  const { code, stdout, stderr } = await space.run(['explain', 'out/seed/latest', id])
  expect(code).toBe(0)
  expect(stderr).toMatch(/users\.parquet has changed since the run/)
  expect(stdout).toContain('at rank 1.')
  expect(stdout).toContain(`score now; ${score} in the run`)
})

test('it refuses a folder that is no run, a damaged one and another format version', async () => {
  const space = workspace()
  await writeSmallTable(space)
  const { folder } = await space.expand(`${FILES} --n 10 --method mean`)
  const refusal = async (args) => {
    const { code, stderr } = await space.run(`explain ${args}`)
    expect(code, stderr).toBe(2)
    return stderr
  }
  expect(await refusal('out 1')).toMatch(/manifest\.json does not exist/)
  expect(await refusal('out/seed')).toMatch(/No user was given/)
  for (const name of ['model.json', 'manifest.json']) {
    const content = JSON.parse(readFileSync(join(folder, name), 'utf8'))
    space.write(`out/seed/latest/${name}`, JSON.stringify({ ...content, format_version: 99 }))
    expect(await refusal('out/seed 1')).toContain(`${name} has format version 99`)
  }
  space.write('out/seed/latest/manifest.json', '{"format')
  expect(await refusal('out/seed 1')).toMatch(/manifest\.json is damaged/)
})
