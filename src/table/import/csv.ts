import { sqlPath, sqlText, withDuckDb } from '../../duckdb.js'
import { InputError, messageOf } from '../../errors.js'
import type { Run } from '../../run.js'

/** Converts a CSV file to Parquet, with every column as text, and returns the new file's path. */
export async function importCsv(path: string, run: Run): Promise<string> {
  const converted = run.temporaryPath('import.parquet')
  const dialect = `header = true, all_varchar = true, delim = ',', quote = '"', escape = '"', comment = '', skip = 0`
  await withDuckDb(run, async (db) => {
    try {
      await db.run(`COPY (FROM read_csv(${sqlPath(path)}, ${dialect})) TO ${sqlText(converted)}`)
    } catch (error) {
      throw new InputError(`${path} cannot be read as CSV: ${messageOf(error).split('\n')[0]}`)
    }
  })
  return converted
}
