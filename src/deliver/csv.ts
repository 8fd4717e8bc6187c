import { SCORE_UNITS } from '../crowd/model.js'
import { idText } from '../table/ids.js'
import type { Sheet, SheetColumn } from './sheet.js'

const CHUNK_BYTES = 1 << 20
const [COMMA, NEWLINE, POINT, ZERO] = [...',\n.0'].map((character) => character.charCodeAt(0))
/** Bytes that may make a cell need quotes. */
const SPECIAL = Uint8Array.from({ length: 256 }, (_, byte) => Number('",\r\n'.includes(String.fromCharCode(byte))))

function cell(text: string): string {
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

/** Builds the file as bytes: a string for each cell would take five times as long. */
class Bytes {
  buffer = Buffer.allocUnsafe(2 * CHUNK_BYTES)
  length = 0

  makeRoom(bytes: number): void {
    if (this.length + bytes + 32 > this.buffer.length)
      this.buffer = Buffer.concat([this.buffer], 2 * (this.length + bytes + 32))
  }

  text(text: string): void {
    this.makeRoom(3 * text.length)
    this.length += this.buffer.write(text, this.length)
  }

  /** Copies bytes that need no quoting. False, with nothing written, if some do. */
  plain(source: Uint8Array, start: number, end: number): boolean {
    this.makeRoom(end - start)
    const { buffer } = this
    let at = this.length
    let special = 0
    for (let i = start; i < end; i++) {
      special |= SPECIAL[source[i]]
      buffer[at++] = source[i]
    }
    if (!special) this.length = at
    return !special
  }

  digits(value: number, fewest: number): void {
    this.makeRoom(0)
    let count = fewest
    for (let limit = fewest === 1 ? 10 : SCORE_UNITS; value >= limit; limit *= 10) count++
    for (let at = this.length + count - 1, rest = value; at >= this.length; at--, rest = (rest / 10) | 0)
      this.buffer[at] = ZERO + (rest % 10)
    this.length += count
  }

  byte(value: number): void {
    this.buffer[this.length++] = value
  }

  take(): Uint8Array {
    const chunk = this.buffer.subarray(0, this.length)
    this.length = 0
    return chunk
  }
}

function writeCell(out: Bytes, column: SheetColumn, row: number): void {
  if (column.type === 'id') {
    const { ids } = column
    if (!out.plain(ids.text, ids.offsets[row], ids.offsets[row + 1])) out.text(cell(idText(ids, row)))
  } else if (column.type === 'integer') out.digits(column.values[row], 1)
  else {
    out.digits((column.values[row] / SCORE_UNITS) | 0, 1)
    out.byte(POINT)
    out.digits(column.values[row] % SCORE_UNITS, 6)
  }
}

function writeRows(out: Bytes, { rows, columns }: Sheet, from: number): number {
  let row = from
  for (; row < rows && out.length < CHUNK_BYTES; row++) {
    for (let i = 0; i < columns.length; i++) {
      writeCell(out, columns[i], row)
      out.byte(i + 1 < columns.length ? COMMA : NEWLINE)
    }
  }
  return row
}

/** The sheet as CSV. Each chunk is overwritten by the next. */
export function* csvChunks(sheet: Sheet): Generator<Uint8Array> {
  const out = new Bytes()
  out.text(`${sheet.columns.map(({ name }) => cell(name)).join(',')}\n`)
  for (let row = 0; out.length || row < sheet.rows; yield out.take()) row = writeRows(out, sheet, row)
}
