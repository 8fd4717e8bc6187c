// A CSV base beside the fastest peer, which checks nothing and holds the whole table in memory.
import assert from 'node:assert'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DATA, lookalike, outOf, overlap, python, table } from '../kit.js'

const N = '100000'
const PEER = 'speed_numpy.py'

function job(name, rows, method, { target, rounds } = {}) {
  async function setUp() {
    const folder = await table(`--rows ${rows} --csv`)
    const [base, seed] = ['users.csv', 'seed-00.parquet'].map((file) => join(folder, file))
    // The peer makes z-scores of booleans.
    const config = join(DATA, 'features.json')
    writeFileSync(config, JSON.stringify({ features: method === 'mean' ? { member: 'number', app: 'number' } : {} }))
    const flags = ['--base', base, '--seed', seed, '--config', config, '--method', method, '--n', N]
    const sides = { 'command line': lookalike('expand', ...flags, '--out', outOf('command line')) }
    if (!target) return { sides, rounds }
    return {
      peer: PEER,
      sides: { ...sides, [PEER]: python(`peers/${PEER}`, base, outOf(PEER), N, seed) },
      check() {
        if (method !== 'mean') return undefined
        const shared = overlap(
          join(outOf('command line'), 'seed-00/latest/audience.csv'),
          join(outOf(PEER), 'seed-00.csv'),
        )
        assert(shared > 0.95, `only ${shared} of the audiences agree`)
        return `${(100 * shared).toFixed(1)}% of the audience is the peer's`
      },
    }
  }
  return { name, target, setUp }
}

export default [
  job('1M rows of CSV, mean', 1_000_000, 'mean', { target: 0.5 }),
  job('1M rows of CSV, default', 1_000_000, 'learned', { target: 0.5 }),
  // It should take about ten times as long, in under 1.5 GB.
  job('10M rows of CSV, default', 10_000_000, 'learned', { rounds: 1 }),
]
