// From a page's levels and codes to one cell per value.

export function countEqual(values: usize, count: u32, wanted: u32): u32 {
  const target = i32x4.splat(wanted)
  let found: u32 = 0
  let i: u32 = 0
  for (; i + 4 <= count; i += 4) found += popcnt(i32x4.bitmask(i32x4.eq(v128.load(values + (i << 2)), target)))
  for (; i < count; i++) found += <u32>(load<u32>(values + (i << 2)) === wanted)
  return found
}

export function allBelow(values: usize, count: u32, limit: u32): bool {
  if (!limit) return count === 0
  const end = values + (count << 2)
  v128.store(end, i32x4.splat(0))
  v128.store(end, i32x4.splat(0), 16)
  let largest = i32x4.splat(0)
  for (let at = values; at < end; at += 32)
    largest = i32x4.max_u(largest, i32x4.max_u(v128.load(at), v128.load(at, 16)))
  return i32x4.all_true(i32x4.lt_u(largest, i32x4.splat(limit)))
}

/** Turns definition levels into indices, in place: -1 for a missing value, else the next code (or 0, 1, 2…). */
export function spread(levels: usize, count: u32, defined: u32, codes: usize): void {
  let next: u32 = 0
  for (let at = levels, end = levels + (count << 2); at < end; at += 4) {
    const present = <u32>(load<u32>(at) === defined)
    store<u32>(at, (codes ? load<u32>(codes + (next << 2)) : next) | (present - 1))
    next += present
  }
}

/** Notes where each of `count` length-prefixed values lies. Returns the address after the last, or 0 on overrun. */
export function locateBytes(at: usize, end: usize, count: u32, out: usize): usize {
  for (const stop = out + (count << 3); out < stop; out += 8) {
    const length = load<u32>(at)
    at += 4
    if (at > end || length > end - at) return 0
    store<u32>(out, at)
    store<u32>(out, length, 4)
    at += length
  }
  return at
}

function lookUpCells<T>(indices: usize, count: u32, cells: usize, out: usize): void {
  const size = <u32>sizeof<T>()
  const end = indices + (count << 2)
  for (; indices + 16 <= end; indices += 16, out += 4 * size) {
    const a = load<T>(cells + load<u32>(indices) * size)
    const b = load<T>(cells + load<u32>(indices, 4) * size)
    const c = load<T>(cells + load<u32>(indices, 8) * size)
    const d = load<T>(cells + load<u32>(indices, 12) * size)
    store<T>(out, a)
    store<T>(out, b, sizeof<T>())
    store<T>(out, c, 2 * sizeof<T>())
    store<T>(out, d, 3 * sizeof<T>())
  }
  for (; indices < end; indices += 4, out += size) store<T>(out, load<T>(cells + load<u32>(indices) * size))
}

/** out[i] = cells[indices[i]], for cells of 4 or 8 bytes. The cell of a missing value is cells[-1]. */
export function lookUp(indices: usize, count: u32, cells: usize, cellBytes: u32, out: usize): void {
  if (cellBytes === 4) lookUpCells<u32>(indices, count, cells, out)
  else lookUpCells<u64>(indices, count, cells, out)
}

/** out[i] = values[i] + shift. */
export function shifted(values: usize, count: u32, shift: u32, out: usize): void {
  const by = i32x4.splat(shift)
  for (let i: u32 = 0; i < count << 2; i += 16) v128.store(out + i, i32x4.add(v128.load(values + i), by))
}
