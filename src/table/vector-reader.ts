import { type Arena, bytesAt, heap } from '../kernels/memory.js'
import { OpenFile } from './parquet/file.js'
import { type Reader, SLAB_VALUES } from './parquet/reader.js'
import type { InputFile, Leaf } from './table.js'

const LEAF: Leaf = { type: 'float', physical: 'FLOAT', width: 4, defined: 0, repeated: true }

/**
 * Reads a column of lists from a file that holds `length` float32 for each row of the table, starting at `firstRow`.
 * A row that begins with NaN is a missing list.
 */
export function vectorReader(vectors: InputFile, length: number, firstRow: number, arena: Arena): Reader {
  const file = arena.own(new OpenFile(vectors))
  const [entries, indices, starts] = [0, 1, 2].map(() => arena.region().reserve(SLAB_VALUES * 4))
  const slabRows = Math.floor(SLAB_VALUES / length)
  return {
    row: 0,
    skip(this: { row: number }, rows) {
      this.row += rows
    },
    read(wanted, visit) {
      for (let left = wanted; left > 0; left -= slabRows) {
        const rows = Math.min(left, slabRows)
        file.read(bytesAt(entries, rows * length * 4), (firstRow + this.row) * length * 4)
        const { i32, text } = heap()
        let count = 0
        for (let row = 0; row < rows; row++) {
          i32[(starts >> 2) + row] = count
          if (Number.isNaN(text.readFloatLE(entries + row * length * 4))) i32[(indices >> 2) + count++] = -1
          else for (let i = 0; i < length; i++) i32[(indices >> 2) + count++] = row * length + i
        }
        visit({ leaf: LEAF, entries, indices, count, rows, starts })
        this.skip(rows)
      }
    },
  }
}
