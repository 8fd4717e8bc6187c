// node data-samples/make-pictures.js: draws the made-up sunsets and meadows in pictures/, and writes their tables.
import { mkdirSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import sharp from 'sharp'

process.chdir(fileURLToPath(new URL('.', import.meta.url)))
mkdirSync('pictures', { recursive: true })

const PALETTES = {
  sunset: (i) => ({ sky: `hsl(${8 + 7 * i},85%,${50 + 3 * i}%)`, ground: `hsl(${260 + 12 * i},35%,20%)` }),
  meadow: (i) => ({ sky: `hsl(${195 + 6 * i},70%,${62 + 3 * i}%)`, ground: `hsl(${85 + 11 * i},50%,38%)` }),
}

async function draw(scene, i) {
  const { sky, ground } = PALETTES[scene](i)
  const horizon = 26 + ((i * 5) % 11)
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="80" height="60">
    <rect width="80" height="60" fill="${sky}"/>
    <circle cx="${12 + ((i * 23) % 56)}" cy="${scene === 'sunset' ? horizon : 10}" r="7" fill="#ffe680"/>
    <rect y="${horizon}" width="80" height="60" fill="${ground}"/>
  </svg>`
  const name = `${scene}-${i}.png`
  await sharp(Buffer.from(svg)).png({ palette: true }).toFile(`pictures/${name}`)
  return `${scene}-${i},${name}\n`
}

const table = async (name, rows) => writeFileSync(`pictures/${name}`, `id,photo\n${(await Promise.all(rows)).join('')}`)
const scenes = Object.keys(PALETTES)
for (const scene of scenes)
  await table(
    `${scene}s.csv`,
    [1, 3, 5].map((i) => draw(scene, i)),
  )
await table(
  'unsorted.csv',
  scenes.flatMap((scene) => [2, 4].map((i) => draw(scene, i))),
)
