// 100 top-10 queries against 100,000 rows of 128 float32. The library uses one thread, and so does its peer.
import assert from 'node:assert'
import { cached, inBench, python, run } from '../kit.js'

const MAKE = `
import sys, numpy as np
random = np.random.default_rng(1)
for name, count in (("rows", 100_000), ("queries", 100)):
    random.standard_normal((count, 128), np.float32).tofile(f"{sys.argv[1]}/{name}.f32")`

function queries(name, way, others = {}) {
  async function setUp() {
    const folder = await cached('nearest', (into) => run([inBench('peers/python'), '-c', MAKE, into]))
    const ours = Object.entries({ 'stored norms': way, ...others }).map(([label, own]) => [
      label,
      [process.execPath, inBench('nearest.js'), folder, '128', '10', own],
    ])
    const peer = 'numpy, stored norms'
    const numpy = python('peers/nearest_numpy.py', folder, '128', '10', way)
    return {
      peer,
      selfTimed: true,
      rounds: 3,
      beside: ['recomputed norms', 'numpy, stored norms, all cores'],
      sides: {
        ...Object.fromEntries(ours),
        [peer]: ['env', 'OPENBLAS_NUM_THREADS=1', 'OMP_NUM_THREADS=1', ...numpy],
        'numpy, stored norms, all cores': numpy,
      },
      check(outputs) {
        const found = (label) => JSON.parse(outputs[label].split('\n')[0])
        for (const [label] of ours) assert.deepEqual(found(label), found(peer))
      },
    }
  }
  return { name, target: 1, setUp }
}

export default [
  queries('100 top-10 queries, together', 'batch'),
  queries('100 top-10 queries, one at a time', 'single', { 'recomputed norms': 'recomputed' }),
]
