// Splits cells such as a|b|c into their items, without decoding them.
import { entryLength, entryStart, indexAt } from './entries'

function note(out: usize, start: usize, end: usize): usize {
  store<u32>(out, start)
  store<u32>(out, end - start, 4)
  return out + 8
}

/** The bytes of the longest of some entries. */
export function longestEntry(entries: usize, width: u32, indices: usize, count: u32): u32 {
  let longest: u32 = 0
  for (let i: u32 = 0; i < count; i++) {
    const index = indexAt(indices, i)
    if (index >= 0) longest = max(longest, entryLength(entries, width, index))
  }
  return longest
}

/**
 * Writes the items of the cells from number `from` on, as entries, and to `starts` the number of each cell's first.
 * A missing cell has one empty item. It stops once it has `enough`, writes their count as one more start, and returns
 * the number of the next cell.
 */
export function splitCells(
  entries: usize,
  width: u32,
  indices: usize,
  from: u32,
  count: u32,
  enough: u32,
  separator: usize,
  separatorBytes: u32,
  items: usize,
  starts: usize,
): u32 {
  const first = v128.load8_splat(separator)
  let out = items
  for (; from < count && out - items < enough << 3; from++, starts += 4) {
    store<u32>(starts, (out - items) >> 3)
    const index = indexAt(indices, from)
    let start = index < 0 ? items : entryStart(entries, width, index)
    const end = index < 0 ? start : start + entryLength(entries, width, index)
    for (let at = start; at < end; at += 16) {
      let found = i8x16.bitmask(i8x16.eq(v128.load(at), first)) & ((1 << min<u32>(end - at, 16)) - 1)
      for (; found; found &= found - 1) {
        const place = at + ctz(found)
        if (separatorBytes > 1) {
          if (place < start || place + separatorBytes > end || memory.compare(place, separator, separatorBytes))
            continue
        }
        out = note(out, start, place)
        start = place + separatorBytes
      }
    }
    out = note(out, start, end)
  }
  store<u32>(starts, (out - items) >> 3)
  return from
}
