import { addKey, emptyKeyIndex, findKey, type KeyIndex } from '../../contact/key-index.js'
import { integersAt, Region } from '../../kernels/memory.js'
import { hashIds } from '../../table/parquet/id-decoder.js'
import { TEXT_LEAF } from '../../table/parquet/part-reader.js'
import { SLAB_VALUES } from '../../table/parquet/reader.js'
import { NEWLINE } from '../chunks.js'

const held = new Region()
const entries = new Region().reserve(SLAB_VALUES * 8)

/** Passes each line's hash and extent to `visit`. */
function eachLine(chunk: Buffer, visit: (low: number, high: number, start: number, end: number) => void): void {
  const at = held.hold(chunk)
  for (let start = 0; start < chunk.length; ) {
    const spans = integersAt(entries, 2 * SLAB_VALUES)
    let count = 0
    for (; count < SLAB_VALUES && start < chunk.length; count++) {
      const end = chunk.indexOf(NEWLINE, start) + 1
      spans[2 * count] = at + start
      spans[2 * count + 1] = end - start
      start = end
    }
    const hashes = integersAt(hashIds({ leaf: TEXT_LEAF, entries }, 0, count), 2 * count)
    for (let i = 0; i < 2 * count; i += 2) visit(hashes[i], hashes[i + 1], spans[i] - at, spans[i] - at + spans[i + 1])
  }
}

/** The rows of an upload, by their hashes. */
export class LineSet {
  private readonly index: KeyIndex

  constructor(rows: number) {
    this.index = emptyKeyIndex(rows)
  }

  /** Passes the chunks on, having noted their lines. */
  *noting(chunks: Iterable<Buffer>): Generator<Buffer> {
    for (const chunk of chunks) {
      eachLine(chunk, (low, high) => addKey(this.index, low, high, 0))
      yield chunk
    }
  }

  /** Those of the lines that it does not have. */
  *lacking(chunks: Iterable<Buffer>): Generator<Buffer> {
    for (const chunk of chunks) {
      let length = 0
      eachLine(chunk, (low, high, start, end) => {
        if (findKey(this.index, low, high) < 0) length += chunk.copy(chunk, length, start, end)
      })
      yield chunk.subarray(0, length)
    }
  }
}
