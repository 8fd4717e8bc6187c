// Numbers distinct byte strings in the order first seen, so that each is decoded and looked up only once.
import { copyOver, entryLength, entryStart, indexAt } from './entries'

@unmanaged
class Interner {
  count: u32
  /** The strings, end to end. */
  bytes: usize
  /** Where each string begins in `bytes`, and where the last one ends. */
  offsets: usize
  byteRoom: u32
  /** An open-addressed table of (hash, number + 1), at most a quarter full while it is small and half full later. */
  slots: usize
  slotCount: u32
}

/** A table of fewer strings stays in the processor's cache. */
const SMALL_TABLE: u32 = 16384
const SPARE_BYTES: u32 = 64
const MIXER: u64 = ((<u64>0x9e3779b9) << 32) | 0x7f4a7c15

function zeroed(bytes: u32): usize {
  const at = heap.alloc(bytes)
  memory.fill(at, 0, bytes)
  return at
}

export function newInterner(): usize {
  const table = changetype<Interner>(zeroed(offsetof<Interner>()))
  table.byteRoom = 256
  table.bytes = heap.alloc(table.byteRoom + SPARE_BYTES)
  table.slotCount = 64
  table.slots = zeroed(table.slotCount << 3)
  table.offsets = zeroed(table.slotCount << 2)
  return changetype<usize>(table)
}

export function freeInterner(state: usize): void {
  const table = changetype<Interner>(state)
  heap.free(table.bytes)
  heap.free(table.offsets)
  heap.free(table.slots)
  heap.free(state)
}

export function internedStart(state: usize, number: u32): usize {
  const table = changetype<Interner>(state)
  return table.bytes + load<u32>(table.offsets + (number << 2))
}

/** Sixteen bytes, with those past `length` cleared. */
function head(at: usize, length: u32): v128 {
  const positions = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
  return v128.and(v128.load(at), i8x16.lt_s(positions, i8x16.splat(<i8>min<u32>(length, 16))))
}

function quickHash(at: usize, length: u32): u32 {
  let hash = <u64>length
  let i: u32 = 0
  do {
    const block = head(at + i, length - i)
    hash = (hash ^ <u64>i64x2.extract_lane(block, 0)) * MIXER
    hash = (hash ^ (hash >> 32) ^ <u64>i64x2.extract_lane(block, 1)) * MIXER
    hash ^= hash >> 32
    i += 16
  } while (i < length)
  return <u32>((hash * MIXER) >> 32)
}

function sameBytes(a: usize, b: usize, length: u32): bool {
  for (let i: u32 = 0; i < length; i += 16) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(a + i), v128.load(b + i)))
    if (differing) return <u32>ctz(differing) >= length - i
  }
  return true
}

function widen(table: Interner): void {
  const old = table.slots
  const end = old + (table.slotCount << 3)
  table.slotCount <<= 1
  table.slots = zeroed(table.slotCount << 3)
  table.offsets = heap.realloc(table.offsets, table.slotCount << 2)
  const mask = table.slotCount - 1
  for (let at = old; at < end; at += 8) {
    if (!load<u32>(at, 4)) continue
    let slot = load<u32>(at) & mask
    while (load<u32>(table.slots + (slot << 3), 4)) slot = (slot + 1) & mask
    store<u64>(table.slots + (slot << 3), load<u64>(at))
  }
  heap.free(old)
}

function add(table: Interner, slot: usize, hash: u32, at: usize, length: u32): u32 {
  const number = table.count++
  const used = load<u32>(table.offsets + (number << 2))
  if (used + length > table.byteRoom) {
    table.byteRoom = used + length + (used >> 1)
    table.bytes = heap.realloc(table.bytes, table.byteRoom + SPARE_BYTES)
  }
  copyOver(table.bytes + used, at, length)
  store<u32>(table.offsets + (number << 2), used + length, 4)
  store<u32>(slot, hash)
  store<u32>(slot, number + 1, 4)
  if (table.count << (table.count < SMALL_TABLE ? 2 : 1) > table.slotCount) widen(table)
  return number
}

function numberOf(table: Interner, at: usize, length: u32, hash: u32): u32 {
  const mask = table.slotCount - 1
  let slot = table.slots + ((hash & mask) << 3)
  for (let probe = hash; load<u32>(slot, 4); slot = table.slots + ((++probe & mask) << 3)) {
    const after = load<u32>(slot, 4)
    if (load<u32>(slot) !== hash) continue
    const start = load<u32>(table.offsets + ((after - 1) << 2))
    const end = load<u32>(table.offsets + (after << 2))
    if (end - start === length && sameBytes(table.bytes + start, at, length)) return after - 1
  }
  return add(table, slot, hash, at, length)
}

const BLOCK: u32 = 128
const hashes = memory.data(BLOCK << 2)
const touched = memory.data(BLOCK << 2)

/**
 * Reads what the block's look-ups will need, one step at a time. These loads have no branch between them, so the
 * processor waits for many at once. WebAssembly has no instruction to prefetch.
 */
function warm(table: Interner, count: u32): void {
  const end = count << 2
  const mask = table.slotCount - 1
  for (let i: u32 = 0; i < end; i += 4)
    store<u32>(touched + i, load<u32>(table.slots + ((load<u32>(hashes + i) & mask) << 3), 4))
  for (let i: u32 = 0; i < end; i += 4)
    store<u32>(touched + i, load<u32>(table.offsets + (load<u32>(touched + i) << 2)))
  for (let i: u32 = 0; i < end; i += 4) store<u32>(touched + i, load<u8>(table.bytes + load<u32>(touched + i) - 1))
}

/** Writes each entry's number, or -1 for a missing one. Returns how many distinct strings are now known. */
export function intern(state: usize, entries: usize, width: u32, indices: usize, count: u32, out: usize): u32 {
  const table = changetype<Interner>(state)
  for (let first: u32 = 0; first < count; first += BLOCK) {
    const size = min(count - first, BLOCK)
    for (let i: u32 = 0; i < size; i++) {
      const index = indexAt(indices, first + i)
      if (index >= 0)
        store<u32>(hashes + (i << 2), quickHash(entryStart(entries, width, index), entryLength(entries, width, index)))
    }
    if (table.count >= SMALL_TABLE) warm(table, size)
    for (let i: u32 = 0; i < size; i++) {
      let number = indexAt(indices, first + i)
      if (number >= 0)
        number = numberOf(
          table,
          entryStart(entries, width, number),
          entryLength(entries, width, number),
          load<u32>(hashes + (i << 2)),
        )
      store<i32>(out + ((first + i) << 2), number)
    }
  }
  return table.count
}
