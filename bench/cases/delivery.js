// Filters, exclusion lists and upload files at scale. Each note gives the seconds of the steps in question.
import assert from 'node:assert'
import { join } from 'node:path'
import { DuckDBInstance } from '@duckdb/node-api'
import { cached, lookalike, outOf, table } from '../kit.js'

const literal = (path) => `'${path.replaceAll("'", "''")}'`

/** The 10-million-row table with an e-mail address and a US phone number for each user, and lists of its users. */
async function withContacts() {
  const source = await table('--rows 10000000')
  const folder = await cached('contacts', async (into) => {
    const db = await (await DuckDBInstance.create()).connect()
    const copy = (query, name) => db.run(`COPY (${query}) TO ${literal(join(into, `${name}.parquet`))}`)
    const users = literal(join(into, 'users.parquet'))
    await copy(
      `SELECT *, 'User.' || user_id || if(hash(user_id) % 3 = 0, '@Gmail.com', '@example.com') AS email,
        format('({}) {}-{:04d}', 200 + hash(user_id, 1) % 780, 200 + hash(user_id, 2) % 780, hash(user_id, 3) % 10000) AS phone
      FROM ${literal(join(source, 'users.parquet'))}`,
      'users',
    )
    await copy(`SELECT user_id FROM ${users} WHERE hash(user_id, 4) % 10 < 9`, 'ids')
    await copy(`SELECT lower(email) AS email FROM ${users} WHERE hash(user_id, 4) % 10 < 9`, 'emails')
    await copy(`SELECT '+1 ' || phone AS phone FROM ${users} WHERE hash(user_id, 4) % 100 = 0`, 'phones')
  })
  return { folder, seed: join(source, 'seed-00.parquet') }
}

const manifestOf = (stdout) => JSON.parse(stdout).audiences[0].manifest

function job(name, flagsOf, steps, variants = { 'all cores': [] }) {
  async function setUp() {
    const { folder, seed } = await withContacts()
    const flags = ['--base', join(folder, 'users.parquet'), '--seed', seed, '--region', 'US', '--json']
    const command = (side) => lookalike('expand', ...flags, ...flagsOf(folder), ...variants[side], '--out', outOf(side))
    return {
      rounds: 2,
      peer: Object.keys(variants)[1],
      sides: Object.fromEntries(Object.keys(variants).map((side) => [side, command(side)])),
      check(outputs) {
        const manifests = Object.entries(outputs).map(([side, stdout]) => [side, manifestOf(stdout)])
        const tablesOf = ({ files }) => Object.values(files).filter(({ rows }) => rows !== null)
        for (const [, manifest] of manifests) assert.deepEqual(tablesOf(manifest), tablesOf(manifests[0][1]))
        return manifests
          .map(
            ([side, { timings }]) =>
              `${side}: ${steps.map((step) => `${step} ${timings[step].toFixed(2)}`).join(', ')}`,
          )
          .join('; ')
      },
    }
  }
  return { name, setUp }
}

const excluding = (list) => (folder) => ['--n', '100k', '--exclude', join(folder, `${list}.parquet`)]

export default [
  job(
    '1M of 10M, to meta and google',
    () => ['--n', '1m', '--to', 'meta,google'],
    ['gather', 'fit', 'score', 'write', 'hash', 'second_accounts', 'uploads'],
    {
      'all cores': [],
      'one thread': ['--threads', '1'],
    },
  ),
  job('5M of 10M', () => ['--n', '5m'], ['score', 'write']),
  job('10M rows, --where', () => ['--n', '100k', '--where', 'spend > 50 AND NOT member'], ['filter']),
  job('10M rows, 9M excluded by id', excluding('ids'), ['exclude']),
  job('10M rows, 9M excluded by e-mail', excluding('emails'), ['exclude']),
  job('10M rows, 100k excluded by phone', excluding('phones'), ['exclude']),
]
