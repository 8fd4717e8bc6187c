import { spawn } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished } from 'vitest'
import { literal, sql } from './duckdb.js'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const EXECUTABLE = join(ROOT, 'dist/lookalike.js')

/** Runs a program. The promise has the process as `child`, and resolves to its exit code and output. */
export function execute(program, args, options = {}) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options })
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text
    })
  }
  const done = new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code, signal) => resolve({ code, signal, ...output }))
  })
  return Object.assign(done, { child })
}

/** Arguments as a list, or as one string that is split at spaces. */
const wordsOf = (args) => (typeof args === 'string' ? args.split(' ').filter(Boolean) : args)

/** An empty folder for one test, in which to write files and run the real executable. */
export function workspace() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'lookalike-test-')))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  const path = (name) => join(folder, name)
  const fresh = (name) => {
    mkdirSync(dirname(path(name)), { recursive: true })
    return path(name)
  }
  const read = (name) => readFileSync(path(name), 'utf8')
  const run = (args, env = {}) =>
    execute(process.execPath, [EXECUTABLE, ...wordsOf(args)], { cwd: folder, env: { ...process.env, ...env } })

  /** The latest run of an audience. `rows` splits audience.csv plainly, so it suits only cells without commas. */
  function latest(audience, out = 'out') {
    const file = (name) => read(join(out, audience, 'latest', name))
    return {
      file,
      manifest: JSON.parse(file('manifest.json')),
      get csv() {
        return file('audience.csv')
      },
      get rows() {
        return this.csv
          .trimEnd()
          .split('\n')
          .slice(1)
          .map((line) => line.split(','))
      },
      get ids() {
        return this.rows.map(([id]) => id)
      },
    }
  }

  return {
    folder,
    path,
    read,
    run,
    latest,
    write: (name, content) => writeFileSync(fresh(name), content),
    /** Writes the result of a DuckDB query. */
    parquet: (name, query, options = '') =>
      sql(`COPY (${query}) TO ${literal(fresh(name))} (FORMAT parquet${options && `, ${options}`})`),
    /** Runs `expand`, which must succeed, and returns its first audience. */
    async expand(args) {
      const result = await run(['expand', ...wordsOf(args), '--json'])
      expect(result.code, result.stderr).toBe(0)
      const [{ name, folder: published }] = JSON.parse(result.stdout).audiences
      const out = dirname(dirname(published)).slice(folder.length + 1)
      const audience = latest(name, out)
      // Read now, since a later run moves `latest`.
      const table = audience.manifest.files['audience.csv'] && {
        csv: audience.csv,
        rows: audience.rows,
        ids: audience.ids,
      }
      const file = (each) => readFileSync(join(published, each), 'utf8')
      return { ...result, ...table, manifest: audience.manifest, folder: published, file }
    },
    /** Runs `expand`, which must fail with this code, and returns what it printed to stderr. */
    async refusal(args, code = 2) {
      const result = await run(['expand', ...wordsOf(args)])
      expect(result.code, result.stderr).toBe(code)
      return result.stderr
    },
  }
}
