import { expect, test } from 'vitest'
import { fuzz } from './support/fuzz.js'
import { workspace } from './support/workspace.js'

const USERS = `
  SELECT range AS id, 'name ' || range % 7 AS label, 'text ' || range AS plain, range % 3 = 0 AS flag,
    CASE WHEN range % 5 > 0 THEN range / 7 END AS amount, [ 'tag ' || i FOR i IN range(range % 12) ] AS tags,
    MAP {'a': range % 4, 'b': 2} AS weights
  FROM range(150)`

test.each(['COMPRESSION uncompressed', 'COMPRESSION snappy', 'COMPRESSION uncompressed, PARQUET_VERSION v2'])(
  'a damaged file gives an error or a result: %s',
  async (options) => {
    const space = workspace()
    await space.parquet('whole.parquet', USERS, options)
    expect(await fuzz(space.path('whole.parquet'), space.path('damaged.parquet'), 300)).toBeGreaterThan(30)
  },
)
