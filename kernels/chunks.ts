// Cuts UTF-8 text at the ASCII characters that no word can hold (Unicode Standard Annex 29), without decoding it.
// What lies between them is a chunk: nearly always one word, but in Chinese a whole sentence.
import { entryLength, entryStart, indexAt } from './entries'

/** Unsigned. */
function within(bytes: v128, first: u8, last: u8): v128 {
  return i8x16.le_u(i8x16.sub(bytes, i8x16.splat(first)), i8x16.splat(last - first))
}

/** A bit for each of 16 bytes that may be part of a word: letters, digits, all beyond ASCII, and _ ' " , . : ; */
function wordBits(at: usize): u32 {
  const bytes = v128.load(at)
  const letters = within(v128.or(bytes, i8x16.splat(0x20)), 0x61, 0x7a)
  const stops = v128.or(within(bytes, 0x30, 0x3b), i8x16.eq(v128.or(bytes, i8x16.splat(2)), i8x16.splat(0x2e)))
  const quotes = v128.or(i8x16.eq(bytes, i8x16.splat(0x22)), i8x16.eq(bytes, i8x16.splat(0x27)))
  const joiners = v128.or(quotes, i8x16.eq(bytes, i8x16.splat(0x5f)))
  return i8x16.bitmask(v128.or(v128.or(bytes, letters), v128.or(stops, joiners)))
}

/** Notes a chunk, less its last full stops and commas, which belong to a word only inside it. */
function note(out: usize, start: usize, end: usize): usize {
  while (end > start && (load<u8>(end - 1) | 2) === 0x2e) end--
  const length = <u32>(end - start)
  store<u32>(out, start)
  store<u32>(out, length, 4)
  return out + ((<u32>(length > 0)) << 3)
}

function cut(at: usize, end: usize, out: usize): usize {
  let start: usize = 0
  for (; at < end; at += 16) {
    const bits = wordBits(at) & ((1 << min<u32>(end - at, 16)) - 1)
    for (let edges = (bits ^ ((bits << 1) | <u32>(start !== 0))) & 0xffff; edges; edges &= edges - 1) {
      const edge = at + ctz(edges)
      if (start) out = note(out, start, edge)
      start = start ? 0 : edge
    }
  }
  return start ? note(out, start, end) : out
}

/**
 * Writes the chunks of the texts from number `from` on, as entries, and to `ends` how many there are after each text.
 * It stops once it has `enough`, or before a text of over `longest` bytes, and returns the number of the next text.
 */
export function cutChunks(
  entries: usize,
  width: u32,
  indices: usize,
  from: u32,
  count: u32,
  enough: u32,
  longest: u32,
  chunks: usize,
  ends: usize,
): u32 {
  let out = chunks
  for (; from < count && out - chunks < enough << 3; from++, ends += 4) {
    const index = indexAt(indices, from)
    if (index >= 0) {
      const start = entryStart(entries, width, index)
      const length = entryLength(entries, width, index)
      if (length > longest) break
      out = cut(start, start + length, out)
    }
    store<u32>(ends, (out - chunks) >> 3)
  }
  return from
}
