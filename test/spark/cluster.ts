import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, vi } from 'vitest'
import { execute } from '../support/workspace.js'
import { sparkVariables } from './install.js'

// Each Java process lives for seconds, in which its slower compiler would only take the cores.
export const env = { ...sparkVariables(), JAVA_TOOL_OPTIONS: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' }

export const SETTINGS = { 'spark.ui.enabled': false, 'spark.sql.shuffle.partitions': 4 }

export const until = (check) => vi.waitFor(check, { timeout: 150_000, interval: 20 })

function daemon(role, ...args) {
  const flags = ['--host', '127.0.0.1', '--port', '0', '--webui-port', '0']
  const child = spawn(join(env.SPARK_HOME, 'bin/spark-class'), [`org.apache.spark.deploy.${role}`, ...flags, ...args], {
    env: { ...process.env, ...env, SPARK_DAEMON_JAVA_OPTS: '-Dspark.master.rest.enabled=false' },
    stdio: ['ignore', 'ignore', 'pipe'],
    // A group of its own, so that a worker's executors die with it.
    detached: true,
  })
  const ended = once(child, 'exit')
  let killed = false
  const own = {
    log: '',
    kill() {
      if (!killed && child.exitCode === null) process.kill(-child.pid, 'SIGKILL')
      killed = true
      return ended
    },
  }
  child.stderr.on('data', (text) => {
    own.log += text
  })
  process.once('exit', own.kill)
  return own
}

/** A standalone master and two workers, on loopback. */
export async function startCluster() {
  const folder = mkdtempSync(join(tmpdir(), 'lookalike-cluster-'))
  const master = daemon('master.Master')
  const [, url] = await until(() => /Spark master at (spark:\S+)/.exec(master.log) ?? expect.fail(master.log))
  const workers = [0, 1].map((i) =>
    daemon('worker.Worker', '--cores', '1', '--memory', '1g', '--work-dir', join(folder, `${i}`), url),
  )
  await until(() => expect(master.log.match(/Registering worker/g)).toHaveLength(2))
  return {
    url,
    master,
    workers,
    async stop() {
      await Promise.all([...workers, master].map((each) => each.kill()))
      rmSync(folder, { recursive: true, force: true })
    },
  }
}

/** Runs a script in spark-sql as a user would, and returns what it prints. */
export async function sparkSql(w, script, settings = { 'spark.sql.catalogImplementation': 'in-memory' }) {
  w.write('script.sql', script)
  const flags = Object.entries({ ...SETTINGS, ...settings }).flatMap((setting) => ['--conf', setting.join('=')])
  const result = await execute(
    join(env.SPARK_HOME, 'bin/spark-sql'),
    ['--master', 'local[2]', ...flags, '-S', '-f', 'script.sql'],
    {
      cwd: w.folder,
      env: { ...process.env, ...env, LC_ALL: 'C.UTF-8' },
    },
  )
  expect(result.code, result.stderr).toBe(0)
  return result.stdout
}
