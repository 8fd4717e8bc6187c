import { DuckDBInstance } from '@duckdb/node-api'

const instance = await DuckDBInstance.create(':memory:', { threads: '1', autoinstall_known_extensions: 'false' })

/** Runs SQL, and returns the last statement's rows as objects. Integers over 32 bits come as text. */
export async function sql(statements) {
  const db = await instance.connect()
  try {
    return (await db.runAndReadAll(statements)).getRowObjectsJson()
  } finally {
    db.closeSync()
  }
}

export const literal = (text) => `'${text.replaceAll("'", "''")}'`
