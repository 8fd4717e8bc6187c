import { mkdirSync, readdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { literal, sql } from '../support/duckdb.js'
import { ROOT, workspace } from '../support/workspace.js'
import { python, WRITERS } from './support.js'

const USERS = `
  SELECT user_id, age, city, spend, newsletter, last_visit::TIMESTAMP AS seen, CASE WHEN age % 9 > 0 THEN interests END AS interests
  FROM ${literal(join(ROOT, 'data-samples/users.parquet'))}`

async function writeWithParquetjs(path, useDataPageV2, compression) {
  const parquet = createRequire(join(WRITERS, 'index.js'))('parquetjs')
  const types = {
    user_id: 'UTF8',
    age: 'INT32',
    city: 'UTF8',
    spend: 'DOUBLE',
    newsletter: 'BOOLEAN',
    seen: 'TIMESTAMP_MILLIS',
  }
  const fields = Object.entries(types).map(([name, type]) => [name, { type, compression, optional: name === 'age' }])
  const schema = new parquet.ParquetSchema({
    ...Object.fromEntries(fields),
    interests: { type: 'UTF8', repeated: true, compression },
  })
  const writer = await parquet.ParquetWriter.openFile(schema, path, { useDataPageV2 })
  for (const user of await sql(USERS))
    await writer.appendRow({ ...user, seen: new Date(`${user.seen}Z`), interests: user.interests ?? [] })
  await writer.close()
}

test('pyarrow, Polars and parquetjs write tables that give the same audience', async () => {
  const space = workspace()
  await space.parquet('users.parquet', USERS)
  mkdirSync(space.path('copies'))
  await python('write_with_pyarrow.py', [space.path('users.parquet'), space.path('copies')])
  await python(
    'write_with_polars.py',
    [space.path('users.parquet'), space.path('copies')],
    join(WRITERS, 'polars/bin/python'),
  )
  await writeWithParquetjs(space.path('copies/parquetjs-v1.parquet'), false, 'GZIP')
  await writeWithParquetjs(space.path('copies/parquetjs-v2.parquet'), true, 'SNAPPY')

  const expand = async (base) =>
    (
      await space.expand([
        '--base',
        base,
        '--seed',
        join(ROOT, 'data-samples/seed.parquet'),
        '--n',
        '100%',
        '--method',
        'mean',
      ])
    ).csv
  const expected = await expand('users.parquet')
  const copies = readdirSync(space.path('copies'))
  expect(copies).toHaveLength(19)
  for (const name of copies) expect((await expand(`copies/${name}`)) === expected, name).toBe(true)
})
