import type { Ids } from '../table/ids.js'

/** One column of a file that we write. */
export type SheetColumn = { name: string } & (
  | { type: 'id'; ids: Ids /** The base stores them as signed integers. */; integers: boolean }
  | { type: 'integer'; values: Int32Array }
  | { type: 'millionths'; values: Int32Array }
)

export interface Sheet {
  rows: number
  columns: SheetColumn[]
}
