import { Arena, withArena } from '../kernels/memory.js'
import { sortedPositions } from '../kernels/sort.js'
import type { Run } from '../run.js'
import { countBelow, Growing, joined, range, taken } from '../table/arrays.js'
import { inColumn } from '../table/bad-values.js'
import { Collector, type Reading } from '../table/collector.js'
import { type Ids, joinIds, takeIds } from '../table/ids.js'
import { IdCollector } from '../table/parquet/id-decoder.js'
import { PartReader } from '../table/parquet/part-reader.js'
import { pick } from '../table/parquet/pick.js'
import { type Frame, joinFrames, takeFrame } from '../table/series.js'
import type { Part, Table } from '../table/table.js'
import type { Work } from '../threads/jobs.js'
import { type Slice, slicesOf, threadsFor } from './slices.js'

/** Some rows of a table. */
export interface Users {
  /** Their positions in the table. */
  rows: Int32Array
  /** Empty where no id column was asked for. */
  ids: Ids
  frame: Frame
}

export function takeUsers({ rows, ids, frame }: Users, positions: Int32Array): Users {
  return {
    rows: taken(rows, positions),
    ids: ids.hashes.length ? takeIds(ids, positions) : ids,
    frame: takeFrame(frame, positions),
  }
}

export function joinUsers(pieces: Users[]): Users {
  return {
    rows: joined(pieces.map((piece) => piece.rows)),
    ids: joinIds(pieces.map((piece) => piece.ids)),
    frame: joinFrames(pieces.map((piece) => piece.frame)),
  }
}

/** Collects one thread's users, part by part. */
export class Gatherer {
  readonly ids = new IdCollector()
  private readonly table: Table
  private readonly arena = new Arena()
  private readonly rows = new Growing(Int32Array)
  private readonly collectors: Collector[]

  constructor(table: Table, readings: Reading[]) {
    this.table = table
    this.collectors = readings.map((reading) => new Collector(reading, this.arena))
  }

  /** Reads one column of a part. Only one column's pages are in memory at a time. */
  inPart(part: Part, column: string, read: (reader: PartReader) => void): void {
    inColumn(this.table, [part], column, () => withArena((arena) => read(new PartReader(this.table, part, arena))))
  }

  /** Adds the columns of these rows, which count from the start of the part. */
  async add({ part, from, to }: Slice, rows: Int32Array, work: Work): Promise<void> {
    this.rows.append(rows.map((row) => part.firstRow + row))
    const step = Math.floor((to - from) / (this.collectors.length + 1))
    for (const collector of this.collectors) {
      if (rows.length)
        this.inPart(part, collector.reading.column.name, (reader) => collector.add(collector.open(reader), rows))
      await work.advance(step)
    }
    await work.advance(to - from - step * this.collectors.length)
  }

  users(): Users {
    const frame: Frame = new Map(
      this.collectors.map((collector) => [collector.reading.column.name, collector.series()]),
    )
    return { rows: this.rows.view(), ids: this.ids.ids(), frame }
  }

  free(): void {
    this.arena.free()
  }
}

export interface Wanted {
  /** Distinct, in any order. Without them, every row. */
  rows?: Int32Array
  readings?: Reading[]
  /** The column to read as ids. */
  id?: string
}

export async function gatherJob(input: Wanted & { table: Table; slices: Slice[] }, work: Work): Promise<Users> {
  const { table, rows: wanted, id } = input
  const gatherer = new Gatherer(table, input.readings ?? [])
  try {
    for (const slice of work.claim(input.slices)) {
      const { part, from, to } = slice
      const within = wanted?.subarray(countBelow(wanted, part.firstRow + from), countBelow(wanted, part.firstRow + to))
      const rows = within ? within.map((row) => row - part.firstRow) : range(to).subarray(from)
      if (id !== undefined && rows.length) {
        gatherer.inPart(part, id, (reader) => pick(reader.values(id), rows, (...values) => gatherer.ids.add(...values)))
      }
      await gatherer.add(slice, rows, work)
    }
    return gatherer.users()
  } finally {
    gatherer.free()
  }
}

/** Reads chosen rows and columns of a table, in the order of `wanted.rows`. */
export async function gather(table: Table, wanted: Wanted, run: Run): Promise<Users> {
  const ascending = wanted.rows && sortedPositions(Float64Array.from(wanted.rows))
  const rows = wanted.rows && ascending && taken(wanted.rows, ascending)
  const input = { ...wanted, rows, table, slices: slicesOf(table, run.pool.size) }
  const users = joinUsers(
    await run.pool.share('gather', input, { threads: Math.min(threadsFor(table), input.slices.length) }),
  )
  if (!ascending && users.rows.every((row, i) => row === i)) return users
  const positions = new Int32Array(users.rows.length)
  sortedPositions(Float64Array.from(users.rows)).forEach((position, i) => {
    positions[ascending ? ascending[i] : i] = position
  })
  return takeUsers(users, positions)
}
