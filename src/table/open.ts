import type { Run } from '../run.js'
import { assembleTable, type Piece } from './assemble.js'
import { findFiles, inputFile } from './files.js'
import { importCsv } from './import/csv.js'
import type { Table } from './table.js'

export interface OpenOptions {
  /** How the user gave the path, for messages: `--base`. */
  option: string
  /** For text files that are not Unicode. */
  encoding?: string
  /** Set for a seed or an exclusion list, which may lack a header: the names that a header of its would hold. */
  listHeaders?: string[]
}

/** Opens anything on disk as a table of Parquet files. */
export async function openTable(path: string, { option }: OpenOptions, run: Run): Promise<Table> {
  const inputs = await findFiles(path, option)
  const pieces: Piece[] = []
  for (const file of inputs) {
    pieces.push(
      /\.csv$/i.test(file.path) ? { file: inputFile(await importCsv(file.path, run)), origin: file.path } : { file },
    )
  }
  return assembleTable(path, pieces, inputs)
}
