import { expect } from 'vitest'
import { literal, sql } from '../support/duckdb.js'
import { randomFrom } from '../support/random.js'
import { workspace } from '../support/workspace.js'

const random = randomFrom(4)
const oneOf = (values) => values[Math.floor(random() * values.length)]
const INTERESTS = ['tents', 'boots', 'maps', 'wine', 'jazz', 'chess', 'café', '母婴']

/** A small clean table, with a column of each kind and some missing values. */
export const CUSTOMERS = Array.from({ length: 240 }, (_, i) => ({
  user_id: 1000 + 7 * i,
  age: i % 17 ? 18 + Math.floor(random() * 50) : null,
  spend: Math.round(random() ** 2 * 400_000) / 100,
  city: i % 19 ? oneOf(['Zürich', 'São Paulo', 'Lyon', 'Leeds']) : null,
  member: random() < 0.4,
  joined: new Date(Date.UTC(2023, 0, 1 + Math.floor(random() * 700))).toISOString().slice(0, 10),
  interests: INTERESTS.filter(() => random() < 0.3).sort(),
}))
export const COLUMNS = Object.keys(CUSTOMERS[0])
export const SEED = CUSTOMERS.filter(({ interests }) => interests.includes('tents'))
  .slice(0, 30)
  .map(({ user_id }) => user_id)
export const KINDS = {
  age: 'number',
  spend: 'number',
  city: 'category',
  member: 'category',
  joined: 'date',
  interests: 'tags',
}

const TYPES = {
  user_id: 'BIGINT',
  age: 'INT',
  spend: 'DOUBLE',
  city: 'TEXT',
  member: 'BOOL',
  joined: 'DATE',
  interests: ['TEXT'],
}
/** The table as a DuckDB subquery. */
export const TABLE = `(SELECT unnest(from_json(${literal(JSON.stringify(CUSTOMERS))}, '${JSON.stringify([TYPES])}'), recursive := true))`

/** Records as CSV. `spell` has a function for each column that is not to be written plainly. */
export function csvOf(records, { delimiter = ',', spell = {}, columns = Object.keys(records[0]), end = '\n' } = {}) {
  const plain = (value) => (Array.isArray(value) ? value.join('|') : (value ?? ''))
  const quoted = (text) => (/["\r\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text)
  const rows = records.map((record, i) => columns.map((name) => String((spell[name] ?? plain)(record[name], i))))
  return [columns, ...rows].map((cells) => cells.map(quoted).join(delimiter) + end).join('')
}

export const linesOf = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('')

/** A workspace with the table as users.parquet and its seed as seed.parquet. Every run publishes to a folder of its own. */
export async function customers() {
  const space = workspace()
  await space.parquet('users.parquet', `FROM ${TABLE}`)
  await space.parquet('seed.parquet', `SELECT unnest([${SEED}]) AS user_id`)
  let runs = 0
  const complete = (args) => {
    const defaults = {
      '--base': 'users.parquet',
      '--seed': 'seed.parquet',
      '--n': '100%',
      '--method': 'mean',
      '--out': `out${runs++}`,
    }
    return [args, ...Object.entries(defaults).flatMap((flag) => (args.includes(`${flag[0]} `) ? [] : flag))].join(' ')
  }
  const expand = (args = '') => space.expand(complete(args))
  return {
    ...space,
    expand,
    refusal: (args) => space.refusal(complete(args)),
    /** Writes a query's result in a format that DuckDB knows. */
    copy: (name, query, options) => sql(`COPY (${query}) TO ${literal(space.path(name))} (${options})`),
    /** Runs `expand`, which must give the audience of the clean table. */
    async expectClean(args) {
      clean ??= await expand()
      const audience = await expand(args)
      expect(audience.rows, args).toEqual(clean.rows)
      return audience
    },
    async inspect(args, code = 0) {
      const result = await space.run(`inspect ${args} --json`)
      expect(result.code, result.stderr).toBe(code)
      const inspection = JSON.parse(result.stdout)
      return { ...inspection, column: Object.fromEntries(inspection.columns?.map((each) => [each.name, each]) ?? []) }
    },
  }
}

let clean: { rows: string[][] } | undefined
