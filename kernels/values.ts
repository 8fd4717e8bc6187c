// From a page's levels and codes to one cell per value.

/** Writes to `out` how many levels are not `defined`, and after that the position of each. */
export function findOthers(levels: usize, count: u32, defined: u32, out: usize): void {
  const target = i32x4.splat(defined)
  let found: u32 = 0
  for (let i: u32 = 0; i < count; i += 16) {
    const at = levels + (i << 2)
    const low = i16x8.narrow_i32x4_s(i32x4.eq(v128.load(at), target), i32x4.eq(v128.load(at, 16), target))
    const high = i16x8.narrow_i32x4_s(i32x4.eq(v128.load(at, 32), target), i32x4.eq(v128.load(at, 48), target))
    let others = ~i8x16.bitmask(i8x16.narrow_i16x8_s(low, high)) & ((1 << min<u32>(count - i, 16)) - 1)
    for (; others; others &= others - 1) store<u32>(out + (++found << 2), i + ctz(others))
  }
  store<u32>(out, found)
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

/** Writes `count` indices: -1 at each of the `missing` positions (a count, then those), and `codes` in order between. */
export function spread(missing: usize, count: u32, codes: usize, out: usize): void {
  const gaps = load<u32>(missing)
  let from: u32 = 0
  for (let gap: u32 = 0; gap <= gaps; gap++) {
    const to = gap < gaps ? load<u32>(missing + (gap << 2), 4) : count
    const source = codes - (gap << 2)
    let at = from << 2
    do {
      v128.store(out + at, v128.load(source + at))
      v128.store(out + at, v128.load(source + at, 16), 16)
      v128.store(out + at, v128.load(source + at, 32), 32)
      v128.store(out + at, v128.load(source + at, 48), 48)
      at += 64
    } while (at < to << 2)
    store<i32>(out + (to << 2), -1)
    from = to + 1
  }
}

/** Replaces ascending positions by their places among the values that are present, and by -1 where `missing`. */
export function placeAmongPresent(missing: usize, positions: usize, chosen: u32): void {
  const gaps = load<u32>(missing)
  let gap: u32 = 0
  for (const stop = positions + (chosen << 2); positions < stop; positions += 4) {
    const position = load<u32>(positions)
    while (gap < gaps && load<u32>(missing + (gap << 2), 4) < position) gap++
    store<i32>(positions, gap < gaps && load<u32>(missing + (gap << 2), 4) === position ? -1 : position - gap)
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
