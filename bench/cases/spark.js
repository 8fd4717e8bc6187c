// The default job on both engines. Spark runs within one process, on all the cores that the local engine has.
import assert from 'node:assert'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { sparkVariables } from '../../test/spark/install.js'
import { DATA, lookalike, outOf, table } from '../kit.js'

const ENGINES = ['local', 'spark']
const SPARK = { master: 'local[*]', settings: { 'spark.driver.memory': '4g', 'spark.ui.enabled': false } }

function job(name, rows) {
  async function setUp() {
    const folder = await table(`--rows ${rows}`)
    const config = join(DATA, 'spark.json')
    const options = { base: join(folder, 'users.parquet'), seed: join(folder, 'seed-00.parquet'), n: 100_000 }
    writeFileSync(config, JSON.stringify({ ...options, spark: SPARK }))
    const variables = Object.entries(sparkVariables()).map((variable) => variable.join('='))
    const command = (engine) => [
      'env',
      ...variables,
      ...lookalike('expand', '--config', config, '--engine', engine, '--out', outOf(engine), '--quiet'),
    ]
    const read = (engine, file) => readFileSync(join(outOf(engine), 'seed-00/latest', file), 'utf8')
    return {
      peer: 'spark',
      rounds: 1,
      sides: Object.fromEntries(ENGINES.map((engine) => [engine, command(engine)])),
      check() {
        assert(read('local', 'audience.csv') === read('spark', 'audience.csv'), 'the audiences differ')
        const rates = ENGINES.map((engine) => {
          const { gather, score } = JSON.parse(read(engine, 'manifest.json')).timings
          return `${engine} ${Math.round(rows / (gather + score)).toLocaleString('en')}`
        })
        return `rows a second through both passes: ${rates.join(', ')}`
      },
    }
  }
  return { name, setUp }
}

export default [job('1M rows, both engines', 1_000_000), job('10M rows, both engines', 10_000_000)]
