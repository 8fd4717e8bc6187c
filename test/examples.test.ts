import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { EXECUTABLE, execute, ROOT, workspace } from './support/workspace.js'

const manual = readFileSync(join(ROOT, 'docs/examples.md'), 'utf8')

/** Runs the command that the manual gives for an example. */
async function example(name) {
  const here = workspace()
  const config = `configs/${name}.yaml`
  expect(manual).toContain(`npm run expand -- --config ${config}\n`)
  const { code, stderr } = await execute(
    'npm',
    ['--prefix', ROOT, 'run', 'expand', '--', '--config', join(ROOT, config)],
    { cwd: here.folder },
  )
  expect(code, stderr).toBe(0)
  return here
}

test('every config is an example that is run here', () => {
  const names = readdirSync(join(ROOT, 'configs'))
    .filter((name) => name.endsWith('.yaml'))
    .sort()
  expect(names).toEqual(['audience', 'default', 'films', 'pictures', 'search'].map((name) => `${name}.yaml`))
})

test('audience expansion', async () => {
  const { rows, manifest } = (await example('audience')).latest('best-customers')
  expect(rows).toHaveLength(570)
  expect(new Set(rows.map((row) => row[3])).size).toBe(2)
  expect(manifest.quality.lift).toBeGreaterThan(2)
})

test('film recommendation', async () => {
  const { rows, csv } = (await example('films')).latest('films')
  const cosines = Object.fromEntries(rows.map(([id, , score]) => [id, 2 * score - 1]))
  const half = expect.closeTo(Math.SQRT1_2, 5)
  expect(cosines).toEqual({ 3: 1, 4: half, 5: half, 6: 0, 7: 0, 8: 0, 9: 0.5, 10: 0.5 })
  expect(manual).toContain(csv.split('\n').slice(0, 4).join('\n'))
})

test('Chinese text search', async () => {
  const here = await example('search')
  expect(here.latest('search').ids[0]).toBe('apples')
  expect(manual).toContain(here.latest('search').csv)
  expect((await here.expand(['--config', join(ROOT, 'configs/search.yaml'), '--method', 'mean'])).ids[0]).toBe('apples')
})

test('sorting pictures into two crowds', async () => {
  const here = await example('pictures')
  expect(here.latest('sunsets').ids.sort()).toEqual(['sunset-2', 'sunset-4'])
  expect(here.latest('meadows').ids.sort()).toEqual(['meadow-2', 'meadow-4'])
  expect(manual).toContain(here.latest('sunsets').csv)
})

test('a crowd of unscaled numbers', async () => {
  const here = workspace()
  here.write('base.csv', 'id,a,age,b,c\n1,1,36,1,1\n2,-1,20,0,1\n')
  here.write('seed.csv', `a,age,b,c\n${[26, 35, 30, 22, 20].map((age) => `1,${age},1,1\n`).join('')}`)
  const features = Object.fromEntries(['a', 'age', 'b', 'c'].map((name) => [name, { kind: 'number', scale: 'none' }]))
  here.write('config.json', JSON.stringify({ features }))
  const { rows, file } = await here.expand('--config config.json --base base.csv --seed seed.csv --n 2 --method mean')
  expect(rows.map((row) => row[2])).toEqual(['0.999928', '0.997701'])
  const crowd = JSON.parse(file('model.json')).terms.map(({ dots }) => dots[0])
  expect(crowd.map((value) => value / crowd[0])).toEqual([1, expect.closeTo(26.6, 6), 1, 1])
})

test('jieba is loaded only for Chinese text, and sharp only for pictures', async () => {
  const here = workspace()
  // Both are native add-ons, so the process's list of shared libraries tells, for every thread.
  here.write('watch.cjs', "process.on('exit', () => console.error(process.report.getReport().sharedObjects.join()))")
  const loadedBy = async (name) => {
    const args = [
      '-r',
      here.path('watch.cjs'),
      EXECUTABLE,
      'expand',
      '--config',
      join(ROOT, `configs/${name}.yaml`),
      '--quiet',
    ]
    const { code, stderr } = await execute(process.execPath, args, { cwd: here.folder })
    expect(code, stderr).toBe(0)
    return ['jieba', 'sharp'].filter((library) => stderr.includes(library))
  }
  expect([await loadedBy('audience'), await loadedBy('search'), await loadedBy('pictures')]).toEqual([
    [],
    ['jieba'],
    ['sharp'],
  ])
})
