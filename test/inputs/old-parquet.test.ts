import { crc32 } from 'node:zlib'
import { expect, test } from 'vitest'
import { thrift } from '../../src/table/import/thrift.js'
import { CUSTOMERS, csvOf, customers } from './customers.js'

const JULIAN_DAY_OF_1970 = 2_440_588
const [INT32, INT96] = [1, 3]

/** Two columns as Hive writes them, which DuckDB cannot: INT96 dates, and a CRC on each page. */
function hiveFile() {
  const rows = CUSTOMERS.length
  const days = CUSTOMERS.flatMap(({ joined }) => [0, 0, Date.parse(joined) / 86_400_000 + JULIAN_DAY_OF_1970])
  const columns = [
    ['user_id', INT32, CUSTOMERS.map(({ user_id }) => user_id)],
    ['joined', INT96, days],
  ]
  const pieces = [Buffer.from('PAR1')]
  const chunks = columns.map(([name, type, words]) => {
    const values = Buffer.from(Int32Array.from(words).buffer)
    const crc = crc32(values) | 0
    // `thrift` doubles a number to zigzag it, which is right for a negative one only if it is given so.
    const header = thrift({
      1: 0,
      2: values.length,
      3: values.length,
      4: crc < 0 ? -crc - 0.5 : crc,
      5: { 1: rows, 2: 0, 3: 3, 4: 3 },
    })
    const [start, size] = [Buffer.concat(pieces).length, header.length + values.length].map(BigInt)
    pieces.push(header, values)
    return { 2: 0n, 3: { 1: type, 2: [0], 3: [name], 4: 0, 5: BigInt(rows), 6: size, 7: size, 9: start } }
  })
  const schema = [{ 4: 'hive', 5: 2 }, ...columns.map(([name, type]) => ({ 1: type, 3: 0, 4: name }))]
  const footer = thrift({ 1: 1, 2: schema, 3: BigInt(rows), 4: [{ 1: chunks, 2: 0n, 3: BigInt(rows) }] })
  return Buffer.concat([...pieces, footer, Buffer.from(Uint32Array.of(footer.length).buffer), Buffer.from('PAR1')])
}

test('INT96 dates are the same as ISO ones, and a page whose CRC is wrong is an error', async () => {
  const space = await customers()
  const bytes = hiveFile()
  space.write('hive.parquet', bytes)
  space.write('users.csv', csvOf(CUSTOMERS, { columns: ['user_id', 'joined'] }))
  expect((await space.expand('--base hive.parquet')).csv).toBe((await space.expand('--base users.csv')).csv)
  bytes[2000] ^= 1
  space.write('hive.parquet', bytes)
  expect(await space.refusal('--base hive.parquet')).toMatch(/hive\.parquet, column "joined".*(CRC|checksum)/)
})
