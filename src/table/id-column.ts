import { InputError, quote } from '../errors.js'
import { type Column, columnKey, listColumns, requireColumn, type Table } from './table.js'

const ID_NAMES = ['userid', 'uid', 'id', 'customerid', '用户id']

/** The columns that are named like a user's id. */
export function idLikeColumns(table: Pick<Table, 'columns'>): Column[] {
  return table.columns.filter((column) => ID_NAMES.includes(columnKey(column.name)))
}

/** The column that `--id` names, or else the only one named like an id. */
export function idColumnOf(table: Pick<Table, 'name' | 'columns'>, named: string | undefined): Column {
  const found = named === undefined ? idLikeColumns(table) : [requireColumn(table, named, '--id')]
  if (found.length > 1) {
    throw new InputError(
      `${table.name} has several columns that could be the id: ${listColumns({ columns: found })}. Choose one with --id.`,
    )
  }
  const [column] = found
  if (!column) {
    throw new InputError(
      `${table.name} has no id column. Name it with --id, or number the rows with --number-rows. Its columns are ${listColumns(table)}.`,
    )
  }
  if (column.nesting !== 'none' || column.unsupported) {
    throw new InputError(
      `${table.name}: column ${quote(column.name)} does not hold one id in each row. Choose another with --id.`,
    )
  }
  return column
}
