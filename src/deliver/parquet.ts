import { SCORE_UNITS } from '../crowd/model.js'
import { sqlName, sqlText, withDuckDb } from '../duckdb.js'
import { LookalikeError, messageOf } from '../errors.js'
import type { Run } from '../run.js'
import { idText } from '../table/ids.js'
import type { Sheet, SheetColumn } from './sheet.js'

function selected(column: SheetColumn, i: number): string {
  const value =
    column.type === 'millionths'
      ? `c${i} / ${SCORE_UNITS}`
      : column.type === 'id' && column.integers
        ? `c${i}::BIGINT`
        : `c${i}`
  return `${value} AS ${sqlName(column.name)}`
}

export async function writeParquet({ rows, columns }: Sheet, path: string, run: Run): Promise<void> {
  await withDuckDb(run, async (db) => {
    await db.run(
      `CREATE TABLE sheet (${columns.map(({ type }, i) => `c${i} ${type === 'id' ? 'VARCHAR' : 'INTEGER'}`).join(', ')})`,
    )
    const appender = await db.createAppender('sheet')
    for (let row = 0; row < rows; row++) {
      for (const column of columns) {
        if (column.type === 'id') appender.appendVarchar(idText(column.ids, row))
        else appender.appendInteger(column.values[row])
      }
      appender.endRow()
    }
    appender.closeSync()
    await db
      .run(`COPY (SELECT ${columns.map(selected).join(', ')} FROM sheet) TO ${sqlText(path)} (FORMAT parquet)`)
      .catch((error) => {
        throw new LookalikeError(`${path} cannot be written: ${messageOf(error)}`)
      })
  })
}
