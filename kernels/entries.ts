// Entries are the values of a dictionary or of a plain page. They have one width in bytes, or, where the width
// is 0, they are (address, length) pairs. An index of -1 stands for a missing value.

/** The i-th index; without a list of indices, entries are taken in order. */
export function indexAt(indices: usize, i: u32): i32 {
  return indices ? load<i32>(indices + (i << 2)) : <i32>i
}

export function entryStart(entries: usize, width: u32, index: u32): usize {
  return width ? entries + index * width : load<u32>(entries + (index << 3))
}

export function entryLength(entries: usize, width: u32, index: u32): u32 {
  return width ? width : load<u32>(entries + (index << 3), 4)
}

/** Copies in whole vectors, so it may write up to 16 bytes too many. */
export function copyOver(to: usize, from: usize, length: u32): void {
  let i: u32 = 0
  do {
    v128.store(to + i, v128.load(from + i))
    i += 16
  } while (i < length)
}
