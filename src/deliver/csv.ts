import { SCORE_UNITS } from '../crowd/model.js'
import { idText } from '../table/ids.js'
import { carriedTexts } from './carried.js'
import { CHUNK_BYTES, NEWLINE } from './chunks.js'
import type { Sheet, SheetColumn } from './sheet.js'

const [COMMA, POINT, ZERO] = [...',.0'].map((character) => character.charCodeAt(0))
const bytesAmong = (characters: string): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => Number(characters.includes(String.fromCharCode(byte))))
/** Bytes that may make a cell need quotes, and those that may make it a formula by coming first. */
const SPECIAL = bytesAmong('",;\t\r\n')
const OPENS_FORMULA = bytesAmong("=+-@'")

/** Text that a spreadsheet would run. Apostrophes before it count too, so that adding one can be undone. */
const FORMULA = /^'*\s*(=|[-+@][^(|!]*[(|!])/

/** Undoes the apostrophe that keeps a formula from running. */
export function withoutGuard(cell: string): string {
  return cell[0] === "'" && FORMULA.test(cell) ? cell.slice(1) : cell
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

  /** Copies bytes that need no care. False, with nothing written, if some may. */
  plain(source: Uint8Array, start: number, end: number): boolean {
    this.makeRoom(end - start)
    const { buffer } = this
    let at = this.length
    let special = OPENS_FORMULA[source[start]]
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

/** Writes sheets as CSV. */
export class CsvWriter {
  /** How many cells were given an apostrophe. */
  formulas = 0
  private readonly out = new Bytes()
  private readonly guarded: boolean

  /** A file that only a program will read needs no guard against formulas. */
  constructor(guarded = true) {
    this.guarded = guarded
  }

  private text(given: string): void {
    const isFormula = this.guarded && FORMULA.test(given)
    if (isFormula) this.formulas++
    const text = isFormula ? `'${given}` : given
    // Where spreadsheets split at semicolons or tabs, what follows one would be a cell of its own.
    this.out.text(/^$|[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text)
  }

  /** What writes a row's cell of a column. */
  private cellsOf(column: SheetColumn): (row: number) => void {
    const { out } = this
    if (column.type === 'id') {
      const { ids } = column
      return (row) => out.plain(ids.text, ids.offsets[row], ids.offsets[row + 1]) || this.text(idText(ids, row))
    }
    if (column.type === 'carried') {
      const textAt = carriedTexts(column)
      return (row) => {
        const text = textAt(row)
        if (text === null) out.makeRoom(0)
        else this.text(text)
      }
    }
    const { values } = column
    if (column.type === 'integer') return (row) => out.digits(values[row], 1)
    return (row) => {
      out.digits((values[row] / SCORE_UNITS) | 0, 1)
      out.byte(POINT)
      out.digits(values[row] % SCORE_UNITS, 6)
    }
  }

  private rows(cells: ((row: number) => void)[], from: number, to: number): number {
    const { out } = this
    let row = from
    for (; row < to && out.length < CHUNK_BYTES; row++) {
      for (let i = 0; i < cells.length; i++) {
        cells[i](row)
        out.byte(i + 1 < cells.length ? COMMA : NEWLINE)
      }
    }
    return row
  }

  /** Each chunk is overwritten by the next. */
  *chunks(sheet: Sheet, header = true): Generator<Uint8Array> {
    const { out } = this
    for (const [i, { name }] of header ? sheet.columns.entries() : []) {
      this.text(name)
      out.byte(i + 1 < sheet.columns.length ? COMMA : NEWLINE)
    }
    const cells = sheet.columns.map((column) => this.cellsOf(column))
    for (let row = 0; out.length || row < sheet.rows; yield out.take()) row = this.rows(cells, row, sheet.rows)
  }
}
