// A million short texts, from the Parquet file to the top 10,000, beside scikit-learn's TfidfVectorizer.
import assert from 'node:assert'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { cached, lookalike, outOf, overlap, python, run } from '../kit.js'

const N = '10000'

async function setUp() {
  const folder = await cached('texts', (into) => {
    run(python('peers/make_texts.py', into, '1000000'))
    const config = { base: 'users.parquet', seed: 'seed.parquet', features: { bio: 'text' } }
    writeFileSync(join(into, 'config.json'), JSON.stringify(config))
  })
  const ours = ['mean', 'learned', 'lucene'].map((method) => [
    method,
    lookalike('expand', '--config', join(folder, 'config.json'), '--method', method, '--n', N, '--out', outOf(method)),
  ])
  const peer = 'TfidfVectorizer'
  return {
    peer,
    rounds: 3,
    sides: { ...Object.fromEntries(ours), [peer]: python('peers/text_sklearn.py', folder, outOf(peer), N) },
    check() {
      // Our idf comes from a sample of 100,000, so the two differ near the cut.
      const shared = overlap(join(outOf('mean'), 'seed/latest/audience.csv'), join(outOf(peer), 'seed.csv'))
      assert(shared > 0.95, `only ${shared} of the audiences agree`)
      return `${(100 * shared).toFixed(1)}% of the audience under mean is the peer's`
    },
  }
}

export default [{ name: '1M short texts', target: 1, setUp }]
