import { once } from 'node:events'
import { mkdirSync, readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import sharp from 'sharp'
import { expect, onTestFinished, test } from 'vitest'
import { gridOf } from '../src/features/image.js'
import { randomFrom } from './support/random.js'
import { workspace } from './support/workspace.js'

/** A picture whose pixels are `colourAt(x, y)`. */
function painted(width, height, colourAt) {
  const pixels = Array.from({ length: width * height }, (_, i) => colourAt(i % width, Math.floor(i / width)))
  return sharp(Uint8Array.from(pixels.flat()), { raw: { width, height, channels: pixels[0].length } })
}

async function levelsOf(picture) {
  const here = workspace()
  here.write('picture[1]', await picture.toBuffer())
  return Array.from(await gridOf(here.path('picture[1]')), (value) => value * 255)
}

const gridWith = (colourAt) => Array.from({ length: 100 }, (_, i) => colourAt(i % 10, Math.floor(i / 10))).flat()
const furthest = (a, b) => Math.max(...a.map((value, i) => Math.abs(value - b[i])))
const slopes = (x, y) => [25 * x, 25 * y, 90]

test('a picture is its 10 × 10 grid of mean colours', async () => {
  const striped = painted(40, 20, (x, y) => [(x % 4) * 60, 10 * y, x < 20 ? 0 : 255]).png()
  expect(
    furthest(
      await levelsOf(striped),
      gridWith((x, y) => [90, 20 * y + 5, x < 5 ? 0 : 255]),
    ),
  ).toBeLessThan(1e-4)
  // The first cell is a pixel and a half wide.
  const odd = await levelsOf(painted(15, 1, (x) => [x ? 0 : 240, 0, 0]).png())
  expect([odd.length, odd[0], odd[3], odd[270]].map(Math.round)).toEqual([300, 160, 0, 160])
})

test.each([
  ['a large JPEG', (picture) => picture.resize(2000, 1500, { kernel: 'nearest', fit: 'fill' }).jpeg({ quality: 95 })],
  ['a long, thin PNG', (picture) => picture.resize(1000, 20, { kernel: 'nearest', fit: 'fill' }).png()],
  ['WebP', (picture) => picture.webp({ lossless: true })],
  ['16 bits', (picture) => picture.toColourspace('rgb16').png()],
  [
    'on its side, with EXIF',
    (picture) => picture.rotate(-90).withMetadata({ orientation: 6 }).jpeg({ quality: 98, chromaSubsampling: '4:4:4' }),
  ],
])('%s gives the same grid', async (_, convert) => {
  const picture = convert(painted(80, 40, (x, y) => slopes(x >> 3, y >> 2)))
  expect(furthest(await levelsOf(picture), gridWith(slopes))).toBeLessThan(4)
})

test('grey has three equal channels, and transparency is white', async () => {
  expect(
    furthest(
      await levelsOf(
        painted(10, 10, () => [70])
          .toColourspace('b-w')
          .png(),
      ),
      gridWith(() => [70, 70, 70]),
    ),
  ).toBeLessThan(1)
  expect(
    furthest(
      await levelsOf(painted(10, 10, () => [9, 9, 9, 0]).png()),
      gridWith(() => [255, 255, 255]),
    ),
  ).toBeLessThan(1)
})

test('scores are the cosines of the grids, with paths from the table', async () => {
  const here = workspace()
  const random = randomFrom(5)
  const grids = Array.from({ length: 70 }, () => Array.from({ length: 300 }, () => Math.floor(256 * random() ** 3)))
  for (const [i, grid] of grids.entries())
    here.write(
      `shop/p/${i}.png`,
      await sharp(Uint8Array.from(grid), { raw: { width: 10, height: 10, channels: 3 } })
        .png()
        .toBuffer(),
    )
  for (const [name, from, to] of [
    ['a', 0, 40],
    ['b', 40, 70],
  ])
    await here.parquet(
      `shop/users/${name}.parquet`,
      `SELECT i id, 'p/' || i || '.png' photo FROM range(${from}, ${to}) t(i)`,
    )
  here.write('seed.csv', 'id\n3\n50\n')
  here.write('config.yaml', 'features: { photo: image }')
  const { rows } = await here.expand(
    '--config config.yaml --base shop/users --seed seed.csv --n 68 --method mean --columns photo',
  )
  const crowd = grids[3].map((value, i) => value + grids[50][i])
  const cosineOf = (grid) =>
    grid.reduce((sum, value, i) => sum + value * crowd[i], 0) / Math.hypot(...grid) / Math.hypot(...crowd)
  expect(rows).toHaveLength(68)
  for (const [id, , score, photo] of rows) {
    expect(Number(score)).toBeCloseTo(0.5 + 0.5 * cosineOf(grids[id]), 5)
    expect(photo).toBe(`p/${id}.png`)
  }

  // A prepared base needs the pictures no more.
  expect((await here.run('prepare --config config.yaml --base shop/users --out prepared.parquet')).code).toBe(0)
  rmSync(here.path('shop'), { recursive: true })
  const again = '--config config.yaml --base prepared.parquet --seed seed.csv --n 68 --method mean --columns photo'
  expect((await here.expand(again)).rows).toEqual(rows)
})

test('missing and broken pictures are missing values, counted and warned of, and no address is fetched', async () => {
  const here = workspace()
  const requests = []
  const server = createServer((request, response) => response.end(String(requests.push(request.url)))).listen(
    0,
    '127.0.0.1',
  )
  onTestFinished(() => server.close())
  await once(server, 'listening')
  await painted(300, 300, (x, y) => [x, y, x * y])
    .jpeg()
    .toFile(here.path('good.jpg'))
  here.write('cut.jpg', readFileSync(here.path('good.jpg')).subarray(0, 9000))
  here.write('words.png', 'not a picture')
  here.write('huge.svg', '<svg xmlns="http://www.w3.org/2000/svg" width="30000" height="30000"/>')
  mkdirSync(here.path('folder'))
  const paths = [
    'good.jpg',
    'good.jpg',
    '',
    'jo-smith.jpg',
    'cut.jpg',
    'words.png',
    'huge.svg',
    'folder',
    `http://127.0.0.1:${server.address().port}/a.png`,
  ]
  const tableOf = (cells) => `id,photo\n${cells.map((path, i) => `${i + 1},${path}\n`).join('')}`
  here.write('base.csv', tableOf(paths))
  here.write('seed.csv', 'id\n1\n')
  here.write('config.yaml', 'features: { photo: image }')
  const args = '--config config.yaml --base base.csv --seed seed.csv --n 8 --method mean'

  const { rows, manifest, stderr } = await here.expand(args)
  expect(rows.map((row) => Number(row[2]))).toEqual([1, 0, 0, 0, 0, 0, 0, 0])
  const { message } = manifest.warnings.find(({ code }) => code === 'missing_pictures')
  expect(message).toMatch(
    /6 of 8 pictures.*1 not found \(first at \S+, row 4\); 2 not readable.*1 over 100 MB.*2 not a local file/,
  )
  expect(stderr).toContain(message)
  expect(stderr).not.toContain('jo-smith')
  expect(requests).toEqual([])

  here.write('base.csv', tableOf(['a.png', 'b.png']))
  expect(await here.refusal(args)).toContain('no picture of column "photo" can be read')
})
