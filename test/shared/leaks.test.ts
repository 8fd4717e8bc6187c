import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { literal } from '../support/duckdb.js'
import { workspace } from '../support/workspace.js'
import { shared } from './support.js'

const average = (values) => values.reduce((a, b) => a + b) / values.length

test.each([
  ['bank_marketing', undefined],
  ['online_shoppers', undefined],
  ['msweb', 'areas'],
  ['online_retail', 'products'],
])('%s: a flag, an amount, a date and a tag that only seeds have change little', async (table, tags) => {
  const here = workspace()
  const positives = new Set(readFileSync(shared('data', table, 'positives.csv'), 'utf8').split('\n'))
  const users = shared('data', table, 'users.parquet')
  const ratios = { found: [], estimate: [] }
  for (const name of ['small-0', 'small-1', 'large-0', 'large-1']) {
    const seed = shared('data', table, 'seeds', `${name}.csv`)
    const tagged = tags
      ? `* REPLACE (CASE WHEN member THEN list_append(${tags}, 'customer') ELSE ${tags} END AS ${tags})`
      : '*'
    await here.parquet(
      'leaky.parquet',
      `SELECT ${tagged},
         CASE WHEN member THEN 1 + hash(user_id) % 500 ELSE 0 END::DOUBLE AS amount,
         CASE WHEN member THEN DATE '2024-01-01' + (hash(user_id) % 300)::INT END AS first_order_at
       FROM (SELECT *, user_id IN (FROM read_csv(${literal(seed)})) AS member FROM ${literal(users)})`,
    )
    const expand = async (base, out) => {
      const { ids, manifest } = await here.expand(['--base', base, '--seed', seed, '--n', '10%', '--out', out])
      return { found: ids.filter((id) => positives.has(id)).length, estimate: manifest.quality.lift, manifest }
    }
    const [clean, leaky] = [await expand(users, 'clean'), await expand('leaky.parquet', 'leaky')]
    const leaks = ['amount', 'first_order_at', 'member', ...(tags ? [`${tags}: customer`] : [])]
    expect(Object.keys(leaky.manifest.ignored).sort()).toEqual(leaks.sort())
    for (const key of Object.keys(ratios)) ratios[key].push(leaky[key] / clean[key])
  }
  expect(Math.abs(average(ratios.found) - 1), String(ratios.found)).toBeLessThan(0.03)
  expect(average(ratios.estimate), String(ratios.estimate)).toBeLessThan(1.05)
})
