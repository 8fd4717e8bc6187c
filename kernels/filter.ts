// A Bloom filter of id hashes, in which a look-up reads one 32-bit word. The number of words is a power of two.

function wordOf(filter: usize, words: u32, hash: usize): usize {
  return filter + ((load<u32>(hash) & (words - 1)) << 2)
}

/** With four bits set in a word for each id, under one stranger in 500 passes. */
function bitsOf(high: i32): u32 {
  return (1 << high) | (1 << (high >> 5)) | (1 << (high >> 10)) | (1 << (high >> 15))
}

export function fillFilter(hashes: usize, count: u32, filter: usize, words: u32): void {
  memory.fill(filter, 0, words << 2)
  for (const end = hashes + (count << 3); hashes < end; hashes += 8) {
    const word = wordOf(filter, words, hashes)
    store<u32>(word, load<u32>(word) | bitsOf(load<i32>(hashes, 4)))
  }
}

/** Writes the positions of the hashes that pass the filter, stand for a missing id, or have a high half up to `ceiling`. */
export function passingHashes(hashes: usize, count: u32, ceiling: i32, filter: usize, words: u32, out: usize): u32 {
  let found: u32 = 0
  for (let i: u32 = 0; i < count; i++, hashes += 8) {
    const high = load<i32>(hashes, 4)
    const inFilter = (bitsOf(high) & ~load<u32>(wordOf(filter, words, hashes))) === 0
    store<u32>(out + (found << 2), i)
    found += <u32>inFilter | <u32>(high <= ceiling) | <u32>(high === i32.MAX_VALUE)
  }
  return found
}
