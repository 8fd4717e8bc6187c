import { join } from 'node:path'
import { expect, test } from 'vitest'
import { execute, ROOT, workspace } from './support/workspace.js'

const sample = (name) => join(ROOT, 'data-samples', name)

test('the sample seed gives one audience as Parquet ids, CSV ids and a tag table', async () => {
  const space = workspace()
  const expand = (seed) => space.expand(['--base', sample('users.parquet'), '--seed', sample(seed), '--n', '1000'])
  const [list, csv, table] = [await expand('seed.parquet'), await expand('seed.csv'), await expand('seed-tags.parquet')]
  expect(list.ids).toHaveLength(1000)
  expect([list.manifest.seed.way, table.manifest.seed.way]).toEqual(['list', 'tag table'])
  expect(csv.csv).toBe(list.csv)
  expect(table.csv).toBe(list.csv)
})

test('`npm run expand` takes paths from where it is typed, and the base from the default config', async () => {
  const space = workspace()
  const npmRun = (seed) =>
    execute('npm', ['run', '--prefix', ROOT, 'expand', '--', '--seed', seed, '--n', '10'], { cwd: space.folder })
  space.write('mine.csv', 'user_id\ndemo-000123\n')
  expect((await npmRun('mine.csv')).code).toBe(0)
  expect(space.latest('mine').ids).toHaveLength(10)

  space.write('real.csv', 'user_id\n1234\n')
  const { code, stderr } = await npmRun('real.csv')
  expect(code).toBe(2)
  expect(stderr).toMatch(/"1234".*"demo-\d+".*--base/)
})
