import { describe, expect, test } from 'vitest'
import { workspace } from './support/workspace.js'

// Over 100,000 rows, so that the profile comes from a sample, and large enough for workers to start.
const USERS = `
  SELECT range * 7919 AS user_id,
    'city ' || hash(range, 1) % 300 AS city,
    CASE WHEN hash(range, 2) % 9 > 0 THEN 18 + hash(range, 3) % 60 END::INTEGER AS age,
    (hash(range, 4) % 100000) / 100 AS spend,
    [ 'tag ' || hash(range, i) % (20 + 40 * i) FOR i IN range(CAST(hash(range, 5) % 7 AS INTEGER)) ] AS likes,
    md5(range::VARCHAR) || sha1(range::VARCHAR) AS token
  FROM range(160000)`
const SEED = `SELECT user_id FROM (${USERS}) WHERE age < 30 AND spend > 700 AND hash(user_id) % 10 = 0`

describe.each(['mean', 'learned'])('under %s', (method) => {
  test('the audience file is the same whatever the threads, row order, codec, files or other audiences', async () => {
    const space = workspace()
    await space.parquet('seed.parquet', SEED)
    await space.parquet('other.parquet', `SELECT user_id FROM (${USERS}) WHERE age > 70 LIMIT 300`)
    await space.parquet('users.parquet', USERS, 'ROW_GROUP_SIZE 1000000')
    await space.parquet(
      'shuffled.parquet',
      `SELECT likes, spend, user_id::VARCHAR AS user_id, age, city FROM (${USERS}) ORDER BY token`,
      'COMPRESSION zstd, ROW_GROUP_SIZE 2048',
    )
    for (const i of [0, 1, 2])
      await space.parquet(
        `parts/${i}.parquet`,
        `FROM (${USERS}) WHERE user_id % 3 = ${i}`,
        'COMPRESSION gzip, PARQUET_VERSION v2',
      )

    const expand = async (more) => (await space.expand(`--seed seed.parquet --n 3000 --method ${method} ${more}`)).csv
    const expected = await expand('--base users.parquet --threads 1')
    expect(expected.split('\n')).toHaveLength(3002)
    expect(await expand('--base users.parquet --threads 3')).toBe(expected)
    expect(await expand('--base shuffled.parquet')).toBe(expected)
    expect(await expand('--base parts --seed other.parquet')).toBe(expected)
    expect(await expand('--base parts/*.parquet --threads 1')).toBe(expected)
  })
})

test('an audience that a worker fits among many is the one that it would be alone', async () => {
  const space = workspace()
  await space.parquet('users.parquet', `${USERS} LIMIT 5000`)
  const names = ['a', 'b', 'c', 'd', 'e', 'f']
  for (const [i, name] of names.entries())
    await space.parquet(
      `${name}.parquet`,
      `SELECT user_id FROM (${USERS} LIMIT 5000) WHERE age // 10 = ${i + 2} AND spend > 800`,
    )
  await space.expand(
    `--base users.parquet --n 300 --threads 2 ${names.map((name) => `--seed ${name}.parquet`).join(' ')}`,
  )
  const alone = await space.expand('--base users.parquet --n 300 --seed f.parquet --out alone')
  expect([space.latest('f').csv, space.latest('f').manifest.quality]).toEqual([alone.csv, alone.manifest.quality])
})

test('among tied scores, the cut does not depend on the order of the rows', async () => {
  const space = workspace()
  const users = "SELECT range AS user_id, 'plan ' || range % 2 AS plan FROM range(150000)"
  await space.parquet('up.parquet', users)
  await space.parquet('down.parquet', `${users} ORDER BY range DESC`)
  await space.parquet('seed.parquet', 'SELECT 0 AS user_id')
  const expand = (base) => space.expand(`--base ${base}.parquet --seed seed.parquet --n 500 --method mean`)
  const [up, down] = [await expand('up'), await expand('down')]
  expect(down.csv).toBe(up.csv)
  expect(up.ids.filter((id) => id % 2 === 0)).toHaveLength(500)
})

test('where ids repeat with other values, the order of their rows does not matter', async () => {
  const space = workspace()
  const users = `SELECT * REPLACE (user_id // 7919 % 2700 AS user_id) FROM (${USERS} LIMIT 3000)`
  await space.parquet('up.parquet', users)
  await space.parquet('down.parquet', `${users} ORDER BY token`)
  await space.parquet('seed.parquet', `SELECT user_id FROM (${users}) WHERE age < 25`)
  const expand = (base) => space.expand(`--base ${base}.parquet --seed seed.parquet --n 500`)
  const [up, down] = [await expand('up'), await expand('down')]
  expect([down.csv, down.manifest.quality]).toEqual([up.csv, up.manifest.quality])
  expect(new Set(up.ids).size).toBe(500)
})

test('a small audience is the start of a large one', async () => {
  const space = workspace()
  await space.parquet('users.parquet', USERS)
  await space.parquet('seed.parquet', SEED)
  const expand = (n) => space.expand(`--base users.parquet --seed seed.parquet --n ${n} --method mean`)
  const [small, everyone] = [await expand(700), await expand('100%')]
  expect(small.rows).toEqual(everyone.rows.slice(0, 700))
})
