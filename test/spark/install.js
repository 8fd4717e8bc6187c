import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'

const PREFIX = join(homedir(), '.cache/lookalike-spark')

function install() {
  const unfinished = `${PREFIX}.partial`
  if (existsSync(join(PREFIX, 'bin/spark-sql')) && !existsSync(unfinished)) return
  mkdirSync(dirname(PREFIX), { recursive: true })
  writeFileSync(unfinished, '')
  rmSync(PREFIX, { recursive: true, force: true })
  const packages = ['--override-channels', '-c', 'conda-forge', 'pyspark=4', 'openjdk=21']
  execFileSync('micromamba', ['create', '-q', '-y', '-p', PREFIX, ...packages], { stdio: 'inherit' })
  rmSync(unfinished)
}

/** The variables that reach a Spark on loopback only: that of SPARK_HOME, or else conda-forge's, installed if need be. */
export function sparkVariables() {
  const loopback = { SPARK_LOCAL_IP: '127.0.0.1', SPARK_LOCAL_HOSTNAME: '127.0.0.1' }
  if (process.env.SPARK_HOME) return { ...loopback, SPARK_HOME: process.env.SPARK_HOME }
  install()
  const locate = 'import importlib.util as u; print(u.find_spec("pyspark").submodule_search_locations[0])'
  return {
    ...loopback,
    SPARK_HOME: execFileSync(join(PREFIX, 'bin/python'), ['-c', locate], { encoding: 'utf8' }).trim(),
    JAVA_HOME: join(PREFIX, 'lib/jvm'),
    PATH: [process.env.PATH, join(PREFIX, 'bin')].join(delimiter),
  }
}
