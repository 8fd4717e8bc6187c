import type { Reading } from '../table/collector.js'
import type { Chunk, Table } from '../table/table.js'
import { type Slice, slicesOf } from './slices.js'

/** One column, or the ids, over consecutive slices. */
export interface GatherTask {
  column: string
  /** Without one, the column is read as ids. */
  reading?: Reading
  slices: Slice[]
  /** How many tasks its column has. They follow one another. */
  pieces: number
  /** On average, in this column. */
  itemsPerRow: number
}

/** Decoding a value takes about as long as reading and unpacking this many bytes. */
const BYTES_PER_VALUE = 2

function sizeOf(table: Table, column: string): { values: number; cost: number } {
  const position = table.columns.findIndex(({ name }) => name === column)
  const chunks = table.parts.flatMap(({ sources }) => (sources[position] as { chunk?: Chunk } | undefined)?.chunk ?? [])
  const values = Math.max(
    chunks.reduce((sum, chunk) => sum + chunk.values, 0),
    table.rows,
  )
  return { values, cost: chunks.reduce((sum, chunk) => sum + chunk.end - chunk.start, values * BYTES_PER_VALUE) }
}

/**
 * Shares out a gather by column, the costliest first. A thread that has a whole column can also put it in order, and
 * nothing is left to merge. Only a column that is more than one thread's share is cut up.
 */
export function gatherTasks(
  table: Table,
  wanted: { column: string; reading?: Reading }[],
  threads: number,
): GatherTask[] {
  const sized = wanted.map((each) => ({ ...each, ...sizeOf(table, each.column) })).sort((a, b) => b.cost - a.cost)
  const share = sized.reduce((sum, { cost }) => sum + cost, 1) / threads
  const whole = slicesOf(table, 1)
  return sized.flatMap(({ column, reading, values, cost }) => {
    const wantedPieces = Math.max(Math.round(cost / share), 1)
    const slices = wantedPieces > 1 ? slicesOf(table, wantedPieces) : whole
    const pieces = Math.min(wantedPieces, slices.length || 1)
    const edge = (piece: number): number => Math.round((slices.length * piece) / pieces)
    const itemsPerRow = values / (table.rows || 1)
    return Array.from({ length: pieces }, (_, piece) => {
      return {
        column,
        reading,
        pieces,
        itemsPerRow,
        slices: pieces > 1 ? slices.slice(edge(piece), edge(piece + 1)) : slices,
      }
    })
  })
}
