// Parquet's hybrid of run-length and bit-packed runs, which holds levels and dictionary codes.
// A stream can be left and taken up again at any value, so that a page of any size decodes in small pieces.

@unmanaged
class Runs {
  at: usize
  end: usize
  width: u32
  /** Values left in the current run. */
  left: u32
  /** Where the current run's bits begin; 0 in a run of one repeated value. */
  bits: usize
  /** The repeated value, or the position within the bits. */
  value: u32
}

export function openRuns(state: usize, at: usize, end: usize, width: u32): void {
  const runs = changetype<Runs>(state)
  runs.at = at
  runs.end = end
  runs.width = width
  runs.left = 0
}

/** Plain booleans are one bit-packed run without a header. */
export function openBits(state: usize, at: usize, end: usize): void {
  openRuns(state, end, end, 1)
  const runs = changetype<Runs>(state)
  runs.left = (<u32>(end - at)) << 3
  runs.bits = at
  runs.value = 0
}

function nextRun(runs: Runs): bool {
  let at = runs.at
  const end = runs.end
  const width = runs.width
  if (at >= end) return false
  let header = <u32>load<u8>(at++)
  if (header > 127) {
    header &= 127
    for (let shift: u32 = 7; ; shift += 7) {
      if (at >= end || shift > 28) return false
      const byte = <u32>load<u8>(at++)
      header |= (byte & 127) << shift
      if (byte < 128) break
    }
  }
  const room = <u32>(end - at)
  if (header & 1) {
    const groups = min<u32>(header >> 1, 1 << 26)
    const bytes = groups * width
    runs.bits = at
    runs.value = 0
    if (bytes <= room) {
      runs.left = groups << 3
      runs.at = at + bytes
    } else {
      // Some writers leave out the padding of the last run.
      runs.left = (room << 3) / width
      runs.at = end
    }
  } else {
    const bytes = (width + 7) >> 3
    if (bytes > room) return false
    runs.left = header >> 1
    runs.bits = 0
    runs.value = load<u32>(at) & <u32>(((<u64>1) << (bytes << 3)) - 1)
    runs.at = at + bytes
  }
  return true
}

function packedValue(bits: usize, position: u32, width: u32): u32 {
  const bit = <u64>position * width
  return <u32>((load<u64>(bits + <usize>(bit >> 3)) >> (bit & 7)) & (((<u64>1) << width) - 1))
}

/** For four values that begin at these bits: the bytes that hold each. */
function bytesOf(firstBits: v128): v128 {
  return i32x4.add(i32x4.mul(i32x4.shr_u(firstBits, 3), i32x4.splat(0x01010101)), i32x4.splat(0x03020100))
}

/** The factors that move each to bit 7. WebAssembly cannot shift lanes by different amounts, but it can multiply. */
function factorsOf(firstBits: v128): v128 {
  const powers = i8x16(-128, 64, 32, 16, 8, 4, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0)
  return v128.and(i8x16.swizzle(powers, v128.and(firstBits, i32x4.splat(7))), i32x4.splat(255))
}

const WIDEST_VECTOR_BITS: u32 = 25

/** Writes the next `count` values as 32-bit integers. False if the stream ends first. */
export function unpack(state: usize, out: usize, count: u32): bool {
  const runs = changetype<Runs>(state)
  const width = runs.width
  const low = i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(width))
  const high = i32x4.add(low, i32x4.splat((width << 2) & 7))
  const lowBytes = bytesOf(low)
  const highBytes = bytesOf(high)
  const lowFactors = factorsOf(low)
  const highFactors = factorsOf(high)
  const mask = i32x4.splat((1 << width) - 1)
  while (count) {
    while (!runs.left) if (!nextRun(runs)) return false
    const take = min(runs.left, count)
    const stop = out + (take << 2)
    const bits = runs.bits
    if (bits) {
      let position = runs.value
      runs.value = position + take
      for (; out < stop && (position & 7 || width > WIDEST_VECTOR_BITS); out += 4) {
        store<u32>(out, packedValue(bits, position++, width))
      }
      for (let at = bits + (position >> 3) * width; out < stop; out += 32, at += width) {
        const first = i32x4.mul(i8x16.swizzle(v128.load(at), lowBytes), lowFactors)
        const second = i32x4.mul(i8x16.swizzle(v128.load(at + (width >> 1)), highBytes), highFactors)
        v128.store(out, v128.and(i32x4.shr_u(first, 7), mask))
        v128.store(out, v128.and(i32x4.shr_u(second, 7), mask), 16)
      }
    } else {
      const value = i32x4.splat(runs.value)
      for (; out < stop; out += 64) {
        v128.store(out, value)
        v128.store(out, value, 16)
        v128.store(out, value, 32)
        v128.store(out, value, 48)
      }
    }
    out = stop
    runs.left -= take
    count -= take
  }
  return true
}

/**
 * Passes over the next `count` values, and replaces each of the `chosen` positions among them, which ascend, by the
 * value there. A position of -1 stays. False if the stream ends first, or if a chosen value is not below `limit`.
 */
export function unpackChosen(state: usize, count: u32, positions: usize, chosen: u32, limit: u32): bool {
  const runs = changetype<Runs>(state)
  const stop = positions + (chosen << 2)
  for (let read: u32 = 0; read < count; ) {
    while (!runs.left) if (!nextRun(runs)) return false
    const take = min(runs.left, count - read)
    const bits = runs.bits
    const value = runs.value
    for (; positions < stop && load<i32>(positions) < <i32>(read + take); positions += 4) {
      const position = load<i32>(positions)
      if (position < 0) continue
      const found = bits ? packedValue(bits, value + position - read, runs.width) : value
      if (found >= limit) return false
      store<u32>(positions, found)
    }
    if (bits) runs.value = value + take
    runs.left -= take
    read += take
  }
  return true
}

/** Passes over the next `count` values if one run shows that they all equal `value`. */
export function skipRepeated(state: usize, value: u32, count: u32): bool {
  const runs = changetype<Runs>(state)
  if (!runs.left && !nextRun(runs)) return false
  if (runs.bits || runs.value !== value || runs.left < count) return false
  runs.left -= count
  return true
}

/** Writes `first` plus the place of each set bit. It writes in fours, since a loop's end is what a processor mispredicts. */
function writeBitPlaces(out: usize, bits: u64, first: u32): void {
  do {
    store<u32>(out, first + <u32>ctz(bits))
    bits &= bits - 1
    store<u32>(out, first + <u32>ctz(bits), 4)
    bits &= bits - 1
    store<u32>(out, first + <u32>ctz(bits), 8)
    bits &= bits - 1
    store<u32>(out, first + <u32>ctz(bits), 12)
    bits &= bits - 1
    out += 16
  } while (bits)
}

/**
 * Finds the zeros in a stream of one-bit levels: where rows begin, or where values are missing. Reads at most `values`
 * levels, and stops before the zero that would be one more than `most`. Writes the number of zeros to `out`, and
 * after it the position of each. Returns the levels read, or -1 if the stream ends first.
 */
export function findZeros(state: usize, out: usize, values: u32, most: u32): i32 {
  const runs = changetype<Runs>(state)
  let read: u32 = 0
  let found: u32 = 0
  while (read < values && found <= most) {
    while (!runs.left) if (!nextRun(runs)) return -1
    let take = min(runs.left, values - read)
    const to = out + 4 + (found << 2)
    const position = runs.value
    if (runs.bits) {
      take = min<u32>(take, 56)
      const zeros = ~(load<u64>(runs.bits + (position >> 3)) >> (position & 7)) & (((<u64>1) << take) - 1)
      writeBitPlaces(to, zeros, read)
      found += <u32>popcnt(zeros)
    } else if (position === 0) {
      for (let i: u32 = 0; i < take; i++) store<u32>(to + (i << 2), read + i)
      found += take
    }
    if (found > most) take = load<u32>(out + 4 + (most << 2)) - read
    if (runs.bits) runs.value = position + take
    runs.left -= take
    read += take
  }
  store<u32>(out, min(found, most))
  return read
}
