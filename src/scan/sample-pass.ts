import { heap, Region } from '../kernels/memory.js'
import type { Run } from '../run.js'
import { Growing, positionsWhere, taken } from '../table/arrays.js'
import type { Reading } from '../table/collector.js'
import { IdIndex, powerOfTwo } from '../table/id-index.js'
import { hashOrder, type Ids, idCount, NO_ID, sameId, takeIds } from '../table/ids.js'
import type { Base } from '../table/open-base.js'
import { hashIds } from '../table/parquet/id-decoder.js'
import { type Reader, SLAB_VALUES } from '../table/parquet/reader.js'
import { addRow, emptyRowSet, type RowSet } from '../table/row-set.js'
import type { Work } from '../threads/jobs.js'
import { Gatherer, joinUsers, takeUsers, type Users } from './gather.js'
import { type Slice, slicesOf, threadsFor } from './slices.js'

export const SAMPLE_ROWS = 100_000

/** The high half of the greatest hash that may be in the sample. It lets in six standard deviations too many. */
export function sampleCeiling(baseRows: number): number {
  const share = (SAMPLE_ROWS + 6 * Math.sqrt(SAMPLE_ROWS)) / baseRows
  return Math.min(Math.floor(share * 2 ** 32) - 2 ** 31, NO_ID.high)
}

const FILTER_BITS_PER_ID = 64

/** The bits of a filter's word that stand for a hash. With three, about one stranger in 3,000 passes. */
function filterBits(high: number): number {
  return (1 << high) | (1 << (high >> 5)) | (1 << (high >> 10))
}

/** A Bloom filter of the seeds' hashes, in which a look-up reads one word. */
function filterOf(seeds: Ids[]): Int32Array {
  const count = seeds.reduce((sum, ids) => sum + idCount(ids), 0)
  const filter = new Int32Array(new SharedArrayBuffer(powerOfTwo((count * FILTER_BITS_PER_ID) / 32) * 4))
  for (const { hashes } of seeds) {
    for (let i = 0; i < hashes.length; i += 2) filter[hashes[i] & (filter.length - 1)] |= filterBits(hashes[i + 1])
  }
  return filter
}

interface SampleInput extends Base {
  slices: Slice[]
  readings: Reading[]
  filter: Int32Array
  withoutId: RowSet
}

const chosen = new Region().reserve(SLAB_VALUES * 4)

/** Collects the ids that may be sampled or seeds, and returns their rows. */
function chooseRows(reader: Reader, { part, from, to }: Slice, input: SampleInput, gatherer: Gatherer): Int32Array {
  const { filter, withoutId } = input
  const ceiling = sampleCeiling(input.table.rows)
  const mask = filter.length - 1
  const rows = new Growing(Int32Array)
  let first = from
  reader.skip(from)
  reader.read(to - from, (slab) => {
    const hashes = hashIds(slab, slab.indices, slab.count) >> 2
    const { i32 } = heap()
    const { count, indices } = slab
    let found = 0
    for (let i = 0; i < count; i++) {
      const low = i32[hashes + 2 * i]
      const high = i32[hashes + 2 * i + 1]
      const bits = filterBits(high)
      if (high === NO_ID.high && low === NO_ID.low) addRow(withoutId, part.firstRow + first + i)
      else if (high <= ceiling || (filter[low & mask] & bits) === bits) {
        rows.push(first + i)
        i32[(chosen >> 2) + found++] = indices ? i32[(indices >> 2) + i] : i
      }
    }
    gatherer.ids.add(slab, chosen, found)
    first += count
  })
  return rows.view()
}

export async function sampleJob(input: SampleInput, work: Work): Promise<Users> {
  const gatherer = new Gatherer(input.table, input.readings)
  try {
    for (const slice of work.claim(input.slices)) {
      let rows: Int32Array = new Int32Array()
      gatherer.inPart(slice.part, input.id, (reader) => {
        rows = chooseRows(reader.values(input.id), slice, input, gatherer)
      })
      await gatherer.add(slice, rows, work)
    }
    return gatherer.users()
  } finally {
    gatherer.free()
  }
}

export interface Sampled {
  /** The users with the smallest id hashes, in that order. */
  sample: Users
  /** For each seed, every row of the base that has one of its ids, in hash order. */
  seeds: Users[]
}

/** Sorts out gathered users, who include the sample and the seeds, and may include others. */
export function sortOut(users: Users, seeds: Ids[], baseRows: number): Sampled {
  const order = hashOrder(users.ids)
  const ids = takeIds(users.ids, order)
  const ceiling = sampleCeiling(baseRows)
  const eligible = positionsWhere(Math.min(order.length, SAMPLE_ROWS), (i) => ids.hashes[2 * i + 1] <= ceiling)
  const index = new IdIndex(ids)
  const members = (seed: Ids): Int32Array => {
    const found = new Growing(Int32Array)
    for (const i of new IdIndex(seed).firsts) {
      for (let at = index.find(seed, i); at >= 0 && at < order.length && sameId(ids, at, seed, i); at++) found.push(at)
    }
    return taken(order, found.view().sort())
  }
  return {
    sample: takeUsers(users, order.subarray(0, eligible.length)),
    seeds: seeds.map((seed) => takeUsers(users, members(seed))),
  }
}

/** Pass 1: reads every id, and gathers the sample and the seeds' rows. */
export async function samplePass(
  base: Base,
  readings: Reading[],
  seeds: Ids[],
  run: Run,
): Promise<Sampled & { withoutId: RowSet }> {
  const { table, id } = base
  const withoutId = emptyRowSet(table.rows)
  const input = { table, id, readings, withoutId, filter: filterOf(seeds), slices: slicesOf(table, run.pool.size) }
  const sharing = { threads: threadsFor(table), onProgress: run.progress('Finding the seeds', table.rows) }
  return { ...sortOut(joinUsers(await run.pool.share('sample', input, sharing)), seeds, table.rows), withoutId }
}
