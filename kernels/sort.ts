const DIGIT_BITS: u32 = 11
const DIGITS: u32 = 1 << DIGIT_BITS
const tallies = memory.data(DIGITS << 2)

function tallyOf(key: u64, shift: u32): usize {
  return tallies + ((<u32>(key >> shift) & (DIGITS - 1)) << 2)
}

/**
 * A stable radix sort of `count` float64 keys, none of them NaN. The buffer at `keys` holds 24 bytes for each and is
 * overwritten. Returns the address, within it, of the keys' positions in ascending order.
 */
export function sortedPositions(keys: usize, count: u32): usize {
  let otherKeys = keys + (count << 3)
  let positions = keys + (count << 4)
  let otherPositions = positions + (count << 2)
  let differing: u64 = 0
  for (let i: u32 = 0; i < count; i++) {
    // With the sign bit flipped, and the rest too for negatives, doubles sort as unsigned integers. -0 + 0 is 0.
    const bits = reinterpret<i64>(load<f64>(keys + (i << 3)) + 0)
    const key = <u64>(bits ^ ((bits >> 63) | i64.MIN_VALUE))
    store<u64>(keys + (i << 3), key)
    store<u32>(positions + (i << 2), i)
    differing |= key ^ load<u64>(keys)
  }
  for (let shift = <u32>ctz(differing); shift < 64 && differing >> shift; shift += DIGIT_BITS) {
    memory.fill(tallies, 0, DIGITS << 2)
    for (let i: u32 = 0; i < count; i++) {
      const tally = tallyOf(load<u64>(keys + (i << 3)), shift)
      store<u32>(tally, load<u32>(tally) + 1)
    }
    for (let digit: u32 = 0, before: u32 = 0; digit < DIGITS; digit++) {
      const tally = load<u32>(tallies + (digit << 2))
      store<u32>(tallies + (digit << 2), before)
      before += tally
    }
    for (let i: u32 = 0; i < count; i++) {
      const key = load<u64>(keys + (i << 3))
      const tally = tallyOf(key, shift)
      const place = load<u32>(tally)
      store<u32>(tally, place + 1)
      store<u64>(otherKeys + (place << 3), key)
      store<u32>(otherPositions + (place << 2), load<u32>(positions + (i << 2)))
    }
    const sortedKeys = otherKeys
    otherKeys = keys
    keys = sortedKeys
    const sorted = otherPositions
    otherPositions = positions
    positions = sorted
  }
  return positions
}
