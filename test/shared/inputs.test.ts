import { mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT, workspace } from '../support/workspace.js'
import { python, shared } from './support.js'

test("pyarrow's Arrow files give the audience of its Parquet file", async () => {
  const space = workspace()
  mkdirSync(space.path('copies'))
  await python('write_arrow.py', [join(ROOT, 'data-samples/users.parquet'), space.path('copies')])
  const expand = (name) =>
    space.expand(
      `--base copies/${name} --seed ${join(ROOT, 'data-samples/seed.csv')} --n 100% --method mean --out out-${name}`,
    )
  const { csv, manifest } = await expand('users.parquet')
  expect(manifest.features).toMatchObject({ 'home.age': 'number', taste: 'vector', liking: 'tags', seen: 'date' })
  const copies = readdirSync(space.path('copies')).filter((name) => name !== 'users.parquet')
  expect(copies).toHaveLength(6)
  for (const name of copies) expect((await expand(name)).csv === csv, name).toBe(true)
})

test('the bank marketing table works as its authors published it', async () => {
  const space = workspace()
  const base = shared('data/bank_marketing/as-published.csv')
  const lines = readFileSync(base, 'utf8').trimEnd().split(/\r?\n/)
  const subscribers = lines.flatMap((line, row) => (line.endsWith('"yes"') ? [String(row)] : []))
  space.write('seed.txt', subscribers.filter((_, i) => i % 10 === 0).join('\n'))
  expect(await space.refusal(`--base ${base} --seed seed.txt --n 10%`)).toMatch(/--id.*--number-rows/)
  const { ids, manifest } = await space.expand(`--base ${base} --seed seed.txt --n 10% --number-rows --ignore y`)
  expect(manifest.counts.base_rows).toBe(45_211)
  expect(Object.keys(manifest.features)).toHaveLength(16)
  // One customer in nine subscribed.
  const wanted = new Set(subscribers)
  expect(ids.filter((id) => wanted.has(id)).length / ids.length).toBeGreaterThan(1 / 3)
})
