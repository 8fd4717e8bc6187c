import { existsSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { workspace } from '../support/workspace.js'
import { csvOf, customers, expandAmong, idsOf } from './customers.js'

const users = customers(6000)
const buys = (user) => user.buys
const buyers = users.filter(buys).slice(0, 400)

describe.each(['learned', 'mean', 'lucene'])('under %s', (method) => {
  test('the estimate is near the true lift, and recall grows with the size', async () => {
    const found = await expandAmong(workspace(), users, buyers, { flags: `--method ${method}` })
    const { lift, lift_low, lift_high, lift_at_size, auc, recall } = found.quality
    const truth = found.liftOf(buys)
    expect(Math.abs(lift / truth - 1)).toBeLessThan(0.2)
    expect(lift_low).toBeLessThan(truth)
    expect(lift_high).toBeGreaterThan(truth)
    expect(lift_at_size).toBeCloseTo(lift, 1)
    expect(auc).toBeGreaterThan(0.5)
    expect([recall[0].share, recall.at(-1).share]).toEqual([0.001, 0.5])
    const recalls = recall.map((each) => each.recall)
    expect(recalls).toEqual(recalls.toSorted((a, b) => a - b))
    expect(recall.find(({ share }) => share === 0.1).recall).toBeCloseTo(lift / 10, 3)
  })

  test('seeds drawn at random are said to look like the base', async () => {
    const here = workspace()
    here.write('base.csv', csvOf(users.map(({ row }) => row)))
    const names = Array.from({ length: 20 }, (_, i) => `random${i}`)
    for (const [i, name] of names.entries())
      here.write(`${name}.csv`, idsOf(users.slice(300 * i, 300 * i + 15 * (i + 1))))
    await here.expand(
      `--base base.csv --n 100 --method ${method} ${names.map((name) => `--seed ${name}.csv`).join(' ')}`,
    )
    const manifests = names.map((name) => here.latest(name).manifest)
    const covering = manifests.filter(({ quality }) => quality.lift_low <= 1 && quality.lift_high >= 1)
    expect(covering.length).toBeGreaterThanOrEqual(18)
    for (const { warnings } of covering) expect(warnings.map(({ code }) => code)).toContain('seed_like_base')
    expect(manifests.reduce((sum, { quality }) => sum + quality.lift, 0) / names.length).toBeLessThan(1.2)
  })
})

test('--min-lift publishes the good audience, and refuses one that is poor or cannot be estimated', async () => {
  const here = workspace()
  here.write('base.csv', csvOf(users.map(({ row }) => row)))
  here.write('good.csv', idsOf(buyers))
  here.write('poor.csv', idsOf(users.slice(0, 400)))
  here.write('tiny.csv', idsOf(buyers.slice(0, 2)))
  const message = await here.refusal(
    '--base base.csv --seed good.csv --seed poor.csv --seed tiny.csv --n 100 --min-lift 2',
    3,
  )
  expect(message).toMatch(/poor.*estimated lift is/)
  expect(message).toMatch(/tiny.*too small/)
  const published = ['good', 'poor', 'tiny'].filter((name) => existsSync(here.path(`out/${name}/latest`)))
  expect(published).toEqual(['good'])
})
