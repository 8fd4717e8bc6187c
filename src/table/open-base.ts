import type { BaseOptions } from '../config/plan.js'
import { InputError } from '../errors.js'
import type { Run } from '../run.js'
import { withRowNumbers } from './assemble.js'
import { idColumnOf } from './id-column.js'
import { openTable } from './open.js'
import { columnKey, findColumn, type Table } from './table.js'

/** The user table, with one row for each user. */
export interface Base {
  table: Table
  /** The name of its id column. */
  id: string
}

export async function openBase(options: BaseOptions, run: Run): Promise<Base> {
  const { table, id } = await openRows(options, run)
  const isUsed = (name: string): boolean => ![id, ...options.ignore].some((each) => columnKey(each) === columnKey(name))
  const pictures = Object.entries(options.features).flatMap(([column, { kind, missing }]) =>
    kind === 'image' && isUsed(column) ? [{ column, missing }] : [],
  )
  if (!pictures.length) return { table, id }
  return { table: await (await import('../features/pictures.js')).withPictures(table, pictures, run), id }
}

async function openRows(options: BaseOptions, run: Run): Promise<Base> {
  const table = await openTable(options.base, { option: '--base', encoding: options.encoding }, run)
  if (!table.rows) throw new InputError(`${table.name} has no rows. Check the export that --base names.`)
  if (!options.number_rows) return { table, id: idColumnOf(table, options.id).name }
  let id = 'row_number'
  while (findColumn(table, id)) id = `new_${id}`
  return { table: withRowNumbers(table, id), id }
}
