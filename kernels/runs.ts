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

/** Passes over the next `count` values if one run shows that they all equal `value`. */
export function skipRepeated(state: usize, value: u32, count: u32): bool {
  const runs = changetype<Runs>(state)
  if (!runs.left && !nextRun(runs)) return false
  if (runs.bits || runs.value !== value || runs.left < count) return false
  runs.left -= count
  return true
}

/**
 * Reads repetition levels, at most `values` of them, and stops before the row that would be one more than `rows`.
 * Writes the number of rows begun to `out`, and after it the position of each. Returns the levels read, or -1.
 */
export function rowStarts(state: usize, out: usize, values: u32, rows: u32): i32 {
  const runs = changetype<Runs>(state)
  let read: u32 = 0
  let found: u32 = 0
  while (read < values) {
    while (!runs.left) if (!nextRun(runs)) return -1
    let take = min(runs.left, values - read)
    if (runs.bits) {
      take = min<u32>(take, 56)
      const position = runs.value
      let starts = ~(load<u64>(runs.bits + (position >> 3)) >> (position & 7)) & (((<u64>1) << take) - 1)
      for (; starts && found < rows; starts &= starts - 1) store<u32>(out + (++found << 2), read + <u32>ctz(starts))
      if (starts) {
        take = <u32>ctz(starts)
        values = read + take
      }
      runs.value = position + take
    } else if (runs.value === 0) {
      if (take > rows - found) {
        take = rows - found
        values = read + take
      }
      for (let i: u32 = 0; i < take; i++) store<u32>(out + (++found << 2), read + i)
    }
    runs.left -= take
    read += take
  }
  store<u32>(out, found)
  return read
}
