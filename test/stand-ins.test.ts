import { expect, test } from 'vitest'
import { customers, filesUnder, shop } from './support/customers.js'

test('addresses and numbers among the values of a feature are scored, and reach no output or log', async () => {
  const base = `
    SELECT *, if(user_id % 4 = 0, 'Star@Example.org', 'source ' || user_id % 7) AS source,
      ['t' || user_id % 9, if(user_id % 8 = 0, '(650) 555-9999', 'none')] AS labels,
      ['ask jo@example.org or +44 20 7946 0958', '2025-01-02', 'v1.20.300.4000', '100-250'][user_id % 5 + 1] AS remark
    FROM (${customers(1200)})`
  const space = await shop(base)
  await space.parquet('seed.parquet', `SELECT user_id FROM (${base}) WHERE user_id % 8 = 0 AND user_id < 1000`)
  space.write('kinds.yaml', 'features: { source: category, labels: tags }')
  const run = await space.run('expand --config kinds.yaml --base users.parquet --seed seed.parquet --n 25')
  expect(run.code, run.stderr).toBe(0)
  const { file, ids } = space.latest('seed')
  expect(ids.filter((id) => id % 8)).toEqual([])
  const why = await space.run(`explain out/seed ${ids[0]} 5 --json`)
  const all = [run.stdout, run.stderr, why.stdout, ...filesUnder(space.path('out/seed/latest')).map(file)].join()
  expect(all.match(/example\.org|555-9999|7946 0958/i)).toBeNull()
  expect(file('model.json')).toMatch(/ask \[e-mail \w{6}\] or \[phone \w{6}\]/)
  for (const plain of ['2025-01-02', 'v1.20.300.4000', '100-250']) expect(file('model.json')).toContain(plain)
})
