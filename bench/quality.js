// Audience quality on tables with known answers, beside the peers'. docs/method.md has the results.
//   npm run bench:quality -- --data DIR [--check]
// DIR has baselines.json, and for each table a folder with users.parquet, positives.csv and seeds/SIZE-DRAW.csv.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { parquetMetadata } from 'hyparquet'

const EXECUTABLE = fileURLToPath(new URL('../dist/lookalike.js', import.meta.url))
/** Its positives follow a rule, so it is judged apart from the real tables. */
const MADE_UP = 'bank_mixed'
/** What --check demands. The first three are of our lift over the best peer's. */
const LIMITS = { mean: 0.99, case: 0.92, madeUp: 0.93, estimateError: 0.15 }

const average = (values) => values.reduce((a, b) => a + b, 0) / values.length
const geometricMean = (values) => Math.exp(average(values.map(Math.log)))

function idsIn(file) {
  const [, ...lines] = readFileSync(file, 'utf8').trim().split(/\r?\n/)
  return lines.map((line) => line.split(',')[0])
}

/** Expands each of a table's seeds to a tenth of the base, with default settings. */
function expandSeeds(folder, out) {
  const base = join(folder, 'users.parquet')
  const rows = Number(parquetMetadata(new Uint8Array(readFileSync(base)).buffer).num_rows)
  const positives = new Set(idsIn(join(folder, 'positives.csv')))
  const seedFile = (name) => join(folder, 'seeds', name)
  const seeds = readdirSync(seedFile('')).flatMap((name) => ['--seed', seedFile(name)])
  const args = ['expand', '--base', base, ...seeds, '--n', String(Math.floor(rows / 10)), '--out', out, '--json']
  const printed = execFileSync(process.execPath, [EXECUTABLE, ...args], { stdio: 'pipe', maxBuffer: 1 << 28 })
  return JSON.parse(printed).audiences.map(({ name, folder: published, manifest }) => {
    const seed = idsIn(seedFile(`${name}.csv`))
    const left = positives.size - seed.filter((id) => positives.has(id)).length
    const found = average(idsIn(join(published, 'audience.csv')).map((id) => Number(positives.has(id))))
    return { size: name.split('-')[0], lift: found / (left / (rows - seed.length)), estimate: manifest.quality.lift }
  })
}

function casesOf(data, table, peersBySize) {
  const out = mkdtempSync(join(tmpdir(), 'lookalike-quality-'))
  try {
    const runs = expandSeeds(join(data, table), out)
    return Object.entries(peersBySize).map(([size, peers]) => {
      const own = runs.filter((run) => run.size === size)
      const [lift, estimate] = ['lift', 'estimate'].map((key) => average(own.map((run) => run[key])))
      const estimateError = average(own.map((run) => Math.abs(run.estimate / run.lift - 1)))
      return { table, size, peers, lift, estimate, estimateError, ratio: lift / Math.max(...Object.values(peers)) }
    })
  } finally {
    rmSync(out, { recursive: true, force: true })
  }
}

const { values: options } = parseArgs({ options: { data: { type: 'string' }, check: { type: 'boolean' } } })
if (!options.data) {
  console.error('Give the folder of tables: npm run bench:quality -- --data DIR')
  process.exit(2)
}
const data = resolve(process.env.INIT_CWD ?? '.', options.data)
const baselines = JSON.parse(readFileSync(join(data, 'baselines.json'), 'utf8'))
const cases = Object.entries(baselines).flatMap(([table, peers]) => casesOf(data, table, peers))
const real = cases.filter(({ table }) => table !== MADE_UP)

const peerNames = Object.keys(cases[0].peers)
const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`)
const figuresOf = ({ peers, lift, ratio, estimate }) => [...peerNames.map((name) => peers[name]), lift, ratio, estimate]
const formatted = (figures) => figures.map((figure, i) => figure.toFixed(i === peerNames.length + 1 ? 3 : 2))
const header = ['Table', 'Seed', ...peerNames, 'lookalike', 'Over the best peer', 'Our estimate']
printRow(header)
printRow(header.map(() => '---'))
for (const each of cases) printRow([each.table, each.size, ...formatted(figuresOf(each))])
const means = figuresOf(real[0]).map((_, i) => geometricMean(real.map((each) => figuresOf(each)[i])))
printRow(['Geometric mean of the real tables', '', ...formatted(means)])

const estimateError = average(real.filter(({ size }) => size === 'large').map((each) => each.estimateError))
console.log(`\nWith the large seeds, an estimate is off by ${(100 * estimateError).toFixed(1)}% on average.`)

const shortfalls = cases
  .filter(({ table, ratio }) => !(ratio >= (table === MADE_UP ? LIMITS.madeUp : LIMITS.case)))
  .map(({ table, size }) => `${table} with ${size} seeds`)
if (!(geometricMean(real.map(({ ratio }) => ratio)) >= LIMITS.mean)) shortfalls.push('the geometric mean')
if (!(estimateError <= LIMITS.estimateError)) shortfalls.push('the estimate')
if (shortfalls.length) console.log(`Short of the target: ${shortfalls.join('; ')}.`)
if (shortfalls.length && options.check) process.exit(1)
