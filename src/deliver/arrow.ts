import { Int64, makeData, makeVector, Table, Utf8, type Vector, vectorFromArray } from 'apache-arrow'
import { SCORE_UNITS } from '../crowd/model.js'
import { idText } from '../table/ids.js'
import type { Sheet, SheetColumn } from './sheet.js'

function vectorOf(column: SheetColumn, rows: number): Vector {
  if (column.type === 'integer') return makeVector(column.values)
  if (column.type === 'millionths') return makeVector(Float64Array.from(column.values, (value) => value / SCORE_UNITS))
  const { ids } = column
  if (column.integers)
    return vectorFromArray(
      Array.from({ length: rows }, (_, i) => BigInt(idText(ids, i))),
      new Int64(),
    )
  return makeVector(makeData({ type: new Utf8(), length: rows, valueOffsets: ids.offsets, data: ids.text }))
}

export function arrowTable({ rows, columns }: Sheet): Table {
  return new Table(Object.fromEntries(columns.map((column) => [column.name, vectorOf(column, rows)])))
}
