// The main job beside its peers. The top 100,000 are written, with the report.
import assert from 'node:assert'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { cached, DATA, inBench, lookalike, outOf, overlap, python, run, table } from '../kit.js'

const N = '100000'
/** The peers make z-scores of booleans. Under `mean` we are told to do the same, so that the audiences can be compared. */
const PEER_FEATURES = { member: 'number', app: 'number' }

function job(name, target, flags, { method = 'learned', seeds = 1, peer = 'speed_numpy.py', prepared = false } = {}) {
  async function setUp() {
    const folder = await table(flags)
    const source = join(folder, 'users.parquet')
    const seed = Array.from({ length: seeds }, (_, i) => join(folder, `seed-${String(i).padStart(2, '0')}.parquet`))
    const features = method === 'mean' && !flags.includes('vectors') ? PEER_FEATURES : {}
    const config = join(DATA, 'features.json')
    writeFileSync(config, JSON.stringify({ features }))
    const prepare = (into) =>
      run(lookalike('prepare', '--base', source, '--config', config, '--out', join(into, 'base'), '--quiet'))
    const base = prepared ? join(await cached('prepared', prepare), 'base') : source
    const flagged = [
      '--base',
      base,
      '--config',
      config,
      '--method',
      method,
      '--n',
      N,
      ...seed.flatMap((file) => ['--seed', file]),
    ]
    const options = { base, features, method, n: N, seed, out: outOf('API') }
    return {
      peer,
      sides: {
        'command line': lookalike('expand', ...flagged, '--out', outOf('command line')),
        API: [process.execPath, inBench('call-api.js'), JSON.stringify(options)],
        [peer]: python(`peers/${peer}`, source, outOf(peer), N, ...seed),
      },
      check() {
        const ours = (side) => join(outOf(side), 'seed-00/latest/audience.csv')
        assert.equal(overlap(ours('command line'), ours('API')), 1)
        if (method !== 'mean') return undefined
        // The two sides standardise numbers by different samples, so they differ near the cut.
        const shared = overlap(ours('command line'), join(outOf(peer), 'seed-00.csv'))
        assert(shared > 0.95, `only ${shared} of the audiences agree`)
        return `${(100 * shared).toFixed(1)}% of the audience is the peer's`
      },
    }
  }
  return { name, target, setUp }
}

const TEN_MILLION = '--rows 10000000'

export default [
  job('10M rows, mean', 2, TEN_MILLION, { method: 'mean' }),
  job('10M rows, default', 1.5, TEN_MILLION),
  job('30M rows, default', 2, '--rows 30000000'),
  job('10M rows, text ids, zstd, mean', 2, `${TEN_MILLION} --ids text --codec zstd`, { method: 'mean' }),
  job('10M rows, 20 seeds, mean', 2, TEN_MILLION, { method: 'mean', seeds: 20 }),
  job('10M rows, 20 seeds, default', 1, TEN_MILLION, { seeds: 20 }),
  job('2M vectors, mean', 2, '--rows 2000000 --shape vectors', { method: 'mean' }),
  job('10M rows, prepared, mean', 3, TEN_MILLION, { method: 'mean', prepared: true }),
  job('100k rows, default', 1, '--rows 100000', { peer: 'speed_sklearn.py' }),
]
