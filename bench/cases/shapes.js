// Shapes of job that the scan was not tuned to, by the default method. There is no peer: compare the time per value.
import { join } from 'node:path'
import { sparkVariables } from '../../test/spark/install.js'
import { cached, lookalike, outOf, python, run, table } from '../kit.js'

const TEN_MILLION = '--rows 10000000'

async function reshaped(shape, flags = TEN_MILLION) {
  const source = await table(flags)
  return cached(`shape-${shape}`, (folder) => run(python('reshape.py', shape, source, folder)))
}

async function writtenBySpark() {
  const source = join(await table(TEN_MILLION), 'users.parquet')
  const folder = await cached('shape-spark', (into) => {
    const variables = sparkVariables()
    const script = `INSERT OVERWRITE DIRECTORY '${into}/users' USING parquet SELECT * FROM parquet.\`${source}\``
    const options = [
      '--master',
      'local[*]',
      '--conf',
      'spark.sql.catalogImplementation=in-memory',
      '--conf',
      'spark.ui.enabled=false',
      '--driver-memory',
      '4g',
      '-e',
      script,
    ]
    run([
      'env',
      '-C',
      into,
      ...Object.entries(variables).map((pair) => pair.join('=')),
      join(variables.SPARK_HOME, 'bin/spark-sql'),
      ...options,
    ])
  })
  return { base: join(folder, 'users') }
}

/** `vary` returns the options that differ from the plain job's. */
function job(name, vary, flags = TEN_MILLION) {
  async function setUp() {
    const folder = await table(flags)
    const options = {
      base: join(folder, 'users.parquet'),
      seed: join(folder, 'seed-00.parquet'),
      n: '100000',
      ...(await vary()),
    }
    const given = Object.entries(options).flatMap(([key, value]) => [`--${key}`, value])
    return { rounds: 3, sides: { 'command line': lookalike('expand', ...given, '--out', outOf('command line')) } }
  }
  return { name, setUp }
}

const same = () => ({})
const stored = (shape, flags) => async () => ({ base: join(await reshaped(shape, flags), 'users.parquet') })
const listed = (option, file) => async () => ({ [option]: join(await reshaped('lists'), file) })

export default [
  job('1M rows', same, '--rows 1000000 --csv'),
  job('10M rows', same),
  job('30M rows', same, '--rows 30000000'),
  job('100M rows', same, '--rows 100000000'),
  job('10M rows, written by DuckDB', stored('duckdb')),
  job("10M rows, in DuckDB's version 2 encodings", stored('duckdb-v2')),
  job('10M rows, written by Spark', writtenBySpark),
  job('10M rows, in 5,000 files', stored('small-files')),
  job('10M rows, in one row group', stored('one-group')),
  job('10M rows, without dictionaries', stored('plain')),
  job('300k rows of 1,000 columns', stored('wide', '--rows 300000'), '--rows 300000'),
  job('10M rows, a million distinct tags', same, `${TEN_MILLION} --tags 1000000`),
  job('10M rows, a million seeds', listed('seed', 'million.parquet')),
  job('10M rows, ten million exclusions', listed('exclude', 'exclusions.parquet')),
  job('10M rows, --n 5000000', () => ({ n: '5000000' })),
  job('10M rows of two columns, millions tied', stored('ties')),
]
