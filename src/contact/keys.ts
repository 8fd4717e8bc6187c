import { hash } from 'node:crypto'
import { BadRow, quote } from '../errors.js'
import { integersAt, Region } from '../kernels/memory.js'
import { Growing } from '../table/arrays.js'
import { NO_ID } from '../table/ids.js'
import { hashIds } from '../table/parquet/id-decoder.js'
import { holdTexts, TEXT_LEAF } from '../table/parquet/part-reader.js'
import { pick } from '../table/parquet/pick.js'
import { SLAB_VALUES } from '../table/parquet/reader.js'
import { type Column, placeOf } from '../table/table.js'
import type { Work } from '../threads/jobs.js'
import { FAMILIES, type Identifier } from './columns.js'
import { ALGORITHMS, isRounded, mailbox, type Value, type ValueReader, valueReader } from './identifiers.js'
import { findKey, type KeyIndex, type Keys } from './key-index.js'
import { countriesOf, eachWindow, type Rows, type Window } from './windows.js'

/** A column to match on: as an identifier, or exactly, as ids are. Exact values meet only those of the same number. */
export interface KeyColumn {
  column: Column
  as: Identifier | number
}

/** `email:sha256`: a family, and a form that some of its values have. */
export type Form = string

export interface KeysInput extends Rows {
  columns: KeyColumn[]
  /** For phone numbers without a `+`. */
  country?: Column
  region?: string
  /** The forms on the other side. Values are also turned into these, where they can be. */
  theirs: Form[]
  /** For a user's list, in which a rounded number is a person who would go unmatched. */
  strict?: boolean
  /** With it, only the keys that it has are returned. */
  among?: KeyIndex
}

export interface KeysOutput extends Keys {
  /** With `among`: for each of `rows`, the other side's row. */
  partners: Int32Array
  forms: Form[]
  /** Cells that are neither blank nor an identifier. */
  unreadable: number
}

/** The texts that some platform hashes a value as. */
function spellingsOf(value: Value & { text: string }, field: Identifier): string[] {
  const { text } = value
  if (value.form === 'digits') return [text, `+${text}`]
  if (value.form === 'plain' && value.phone) return [text, text.slice(1), value.phone.national]
  return [...new Set(field === 'email' ? [text, mailbox(text)] : [text, text.toLowerCase(), text.toUpperCase()])]
}

/** What gives `add` every text under which a value is to be found. */
export function keyMaker(field: Identifier, theirs: Form[]): (value: Value, add: (key: string) => void) => void {
  const family = FAMILIES[field]
  const algorithms = ALGORITHMS.filter((algorithm) => theirs.includes(`${family}:${algorithm}`))
  const asDigits = theirs.includes(`${family}:digits`)
  return (value, add) => {
    if (!('text' in value)) return
    const { form, text } = value
    if (form === 'plain') add(family === 'email' ? mailbox(text) : text.toLowerCase())
    else add(form === 'digits' ? `tel:${text}` : text)
    if (form !== 'plain' && form !== 'digits') return
    if (asDigits && value.form === 'plain' && value.phone) {
      add(`tel:${value.phone.national.replace(/^0+/, '')}`)
      add(`tel:${text.slice(1)}`)
    }
    for (const algorithm of algorithms) for (const each of spellingsOf(value, field)) add(hash(algorithm, each))
  }
}

const held = new Region()

/** One thread's keys. */
class KeyCollector {
  private readonly hashes = new Growing(Int32Array)
  private readonly rows = new Growing(Int32Array)
  private readonly partners = new Growing(Int32Array)
  private readonly forms = new Set<Form>()
  private unreadable = 0
  private readonly input: KeysInput

  constructor(input: KeysInput) {
    this.input = input
  }

  private keep(hashes: Int32Array, rows: ArrayLike<number>, from: number, firstRow: number, space: number): void {
    const { among } = this.input
    for (let i = 0; 2 * i < hashes.length; i++) {
      const low = hashes[2 * i]
      if (low === NO_ID.low && hashes[2 * i + 1] === NO_ID.high) continue
      const high = hashes[2 * i + 1] ^ space
      if (among) {
        const partner = findKey(among, low, high)
        if (partner < 0) continue
        this.partners.push(partner)
      } else {
        this.hashes.push(low)
        this.hashes.push(high)
      }
      this.rows.push(firstRow + rows[from + i])
    }
  }

  private keepTexts(texts: string[], rows: number[], firstRow: number, space: number): void {
    for (let from = 0; from < texts.length; from += SLAB_VALUES) {
      const some = texts.slice(from, from + SLAB_VALUES)
      const hashes = hashIds({ leaf: TEXT_LEAF, entries: holdTexts(some, held) }, 0, some.length)
      this.keep(integersAt(hashes, 2 * some.length), rows, from, firstRow, space)
    }
  }

  addExact(window: Window, column: Column, space: number): void {
    const { rows, firstRow } = window
    if (this.input.columns.some((other) => other.column.name === column.name && other.as !== space)) {
      const { codes, labels } = window.text(column)
      this.keepTexts(
        Array.from(codes, (code) => labels[code] ?? ''),
        [...rows],
        firstRow,
        space,
      )
      return
    }
    let done = 0
    window.withReader(column, (reader) =>
      pick(reader, rows, (slab, indices, count) => {
        this.keep(integersAt(hashIds(slab, indices, count), 2 * count), rows, done, firstRow, space)
        done += count
      }),
    )
  }

  addIdentifiers(window: Window, column: Column, field: Identifier, read: ValueReader): void {
    const { table, country, region, theirs, strict } = this.input
    const { codes, labels, offsets } = window.text(column)
    const countries = field === 'phone' ? countriesOf(window, country, region) : []
    const keysOf = keyMaker(field, theirs)
    const texts: string[] = []
    const rows: number[] = []
    let row = 0
    let lastForm = ''
    const add = (key: string): void => {
      texts.push(key)
      rows.push(window.rows[row])
    }
    for (let i = 0; i < codes.length; i++) {
      if (!offsets) row = i
      else while (offsets[row + 1] <= i) row++
      if (codes[i] < 0) continue
      const value = read(labels[codes[i]], countries[row])
      if (value.form === 'invalid') {
        if (strict && isRounded(labels[codes[i]])) {
          const problem = 'has lost digits to rounding, as in a spreadsheet. Export the column as text.'
          throw new BadRow(column.name, 0, `${quote(labels[codes[i]])} ${problem}`).at(
            placeOf(table, window.firstRow + window.rows[row]),
          )
        }
        this.unreadable++
      } else if (value.form !== lastForm && value.form !== 'blank') this.forms.add(`${FAMILIES[field]}:${value.form}`)
      lastForm = value.form
      keysOf(value, add)
    }
    this.keepTexts(texts, rows, window.firstRow, 0)
  }

  output(): KeysOutput {
    const { hashes, rows, partners, forms, unreadable } = this
    return { hashes: hashes.view(), rows: rows.view(), partners: partners.view(), forms: [...forms], unreadable }
  }
}

export async function keysJob(input: KeysInput, work: Work): Promise<KeysOutput> {
  const collector = new KeyCollector(input)
  const steps = await Promise.all(
    input.columns.map(async ({ column, as }): Promise<(window: Window) => void> => {
      if (typeof as === 'number') return (window) => collector.addExact(window, column, as)
      const read = await valueReader(as, column.name)
      return (window) => collector.addIdentifiers(window, column, as, read)
    }),
  )
  await eachWindow(input, work, (window) => {
    for (const step of steps) step(window)
  })
  return collector.output()
}
