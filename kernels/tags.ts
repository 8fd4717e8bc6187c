// A tag arrives as a key. Key 0 is a missing tag, keys below `other` are rows of the table, and every other
// distinct tag has a key of its own from `other` up, so that its repeats can be told. Those share row `other`.
import { addPair } from './pairs'

@unmanaged
class TagTable {
  rows: usize
  /** For each key, the place where it was last seen, counted over all calls. */
  lastSeen: usize
  other: u32
  /** Values that earlier calls have taken, plus one. */
  seen: u32
  /** Nonzero where each list is scaled to length 1. */
  unit: u32
  /** What a list of length 1 adds to the squared norm. */
  square: f64
}

export function newTagTable(rows: usize, other: u32, unit: bool, square: f64): usize {
  const table = changetype<TagTable>(heap.alloc(offsetof<TagTable>()))
  table.rows = rows
  table.other = other
  table.unit = <u32>unit
  table.square = square
  return changetype<usize>(table)
}

/** Gives the table the place to note `keys` keys, and clears it. */
export function resetSeen(state: usize, lastSeen: usize, keys: u32): void {
  const table = changetype<TagTable>(state)
  table.lastSeen = lastSeen
  table.seen = 1
  memory.fill(lastSeen, 0, keys << 2)
}

/** Adds a list's first two lanes and its square, and returns the factor by which the list is scaled. */
function addFirstPair(table: TagTable, sums: usize, pair: v128, squares: f64): v128 {
  let factor = f64x2.splat(1)
  if (table.unit && squares > 0) {
    factor = f64x2.splat(1 / Math.sqrt(squares))
    squares = 1
  }
  addPair(sums, f64x2.add(f64x2.mul(pair, factor), f64x2.replace_lane(f64x2.splat(0), 0, squares * table.square)))
  return factor
}

/** Adds lists of unweighted tags, each tag once, and writes each list's length. The keys are overwritten. */
export function addTags(
  state: usize,
  sums: usize,
  stride: u32,
  keys: usize,
  offsets: usize,
  rows: u32,
  lengths: usize,
): void {
  const table = changetype<TagTable>(state)
  const lastSeen = table.lastSeen
  const other = table.other
  const base = table.rows
  const origin = table.seen
  for (let row: u32 = 0; row < rows; row++, sums += stride) {
    const start = keys + (load<u32>(offsets + (row << 2)) << 2)
    const end = keys + (load<u32>(offsets + (row << 2), 4) << 2)
    const stamp = origin + row
    let length = <u32>((end - start) >> 2)
    let pair = f64x2.splat(0)
    store<u32>(lastSeen, stamp)
    for (let at = start; at < end; at += 4) {
      let key = load<u32>(at)
      if (load<u32>(lastSeen + (key << 2)) === stamp) {
        key = 0
        length--
      }
      store<u32>(lastSeen + (key << 2), stamp)
      const tableRow = base + min(key, other) * stride
      if (stride > 16) store<u32>(at, tableRow)
      pair = f64x2.add(pair, v128.load(tableRow))
    }
    store<f64>(lengths + (row << 3), <f64>length)
    const factor = addFirstPair(table, sums, pair, <f64>length)
    // Four pairs at a time. The last step may read past a table row; what it sums there is dropped.
    for (let lane: u32 = 16; lane < stride; lane += 64) {
      let a = f64x2.splat(0)
      let b = a
      let c = a
      let d = a
      for (let at = start; at < end; at += 4) {
        const from = load<u32>(at) + lane
        a = f64x2.add(a, v128.load(from))
        b = f64x2.add(b, v128.load(from, 16))
        c = f64x2.add(c, v128.load(from, 32))
        d = f64x2.add(d, v128.load(from, 48))
      }
      addPair(sums + lane, f64x2.mul(a, factor))
      if (lane + 16 < stride) addPair(sums + lane + 16, f64x2.mul(b, factor))
      if (lane + 32 < stride) addPair(sums + lane + 32, f64x2.mul(c, factor))
      if (lane + 48 < stride) addPair(sums + lane + 48, f64x2.mul(d, factor))
    }
  }
  table.seen = origin + rows
}

/**
 * Adds lists of weighted tags, and writes each list's length. A tag's value is the sum of its weights (1 where one is
 * missing), raised to `power` (1, 0.5 or 0), times its gain. The keys and the weights are overwritten.
 */
export function addWeightedTags(
  state: usize,
  sums: usize,
  stride: u32,
  keys: usize,
  offsets: usize,
  rows: u32,
  lengths: usize,
  weights: usize,
  gains: usize,
  power: f64,
): void {
  const table = changetype<TagTable>(state)
  const origin = table.seen
  for (let row: u32 = 0; row < rows; row++, sums += stride) {
    const start = load<u32>(offsets + (row << 2))
    const stop = load<u32>(offsets + (row << 2), 4)
    let end = start
    for (let i = start; i < stop; i++) {
      const key = load<u32>(keys + (i << 2))
      if (!key) continue
      const given = load<f64>(weights + (i << 3))
      const weight = isNaN(given) ? 1 : given
      const last = load<u32>(table.lastSeen + (key << 2))
      if (last >= origin + start) {
        const first = weights + ((last - origin) << 3)
        store<f64>(first, load<f64>(first) + weight)
      } else {
        store<u32>(table.lastSeen + (key << 2), origin + end)
        store<u32>(keys + (end << 2), min(key, table.other))
        store<f64>(weights + (end++ << 3), weight)
      }
    }
    let squares: f64 = 0
    for (let i = start; i < end; i++) {
      const weight = load<f64>(weights + (i << 3))
      const raised = power === 1 ? weight : power === 0 ? <f64>(weight > 0) : Math.sqrt(max(weight, 0))
      const value = raised * load<f64>(gains + (load<u32>(keys + (i << 2)) << 3))
      store<f64>(weights + (i << 3), value)
      squares += value * value
    }
    store<f64>(lengths + (row << 3), <f64>(end - start))
    let factor = f64x2.splat(1)
    for (let lane: u32 = 0; lane < stride; lane += 16) {
      let pair = f64x2.splat(0)
      for (let i = start; i < end; i++) {
        const entry = v128.load(table.rows + load<u32>(keys + (i << 2)) * stride + lane)
        pair = f64x2.add(pair, f64x2.mul(entry, v128.load64_splat(weights + (i << 3))))
      }
      if (lane) addPair(sums + lane, f64x2.mul(pair, factor))
      else factor = addFirstPair(table, sums, pair, squares)
    }
  }
  table.seen = origin + load<u32>(offsets + (rows << 2))
}
