import { copyOver } from './entries'

/** Unpacks a raw Snappy block into exactly `length` bytes. False if the block is damaged or has another length. */
export function unsnappy(at: usize, packedLength: u32, start: usize, length: u32): bool {
  const end = at + packedLength
  const stop = start + length
  let out = start
  // The block opens with its length as a varint; the check on the last line makes it redundant.
  while (at < end && load<u8>(at++) > 127) {}
  while (at < end) {
    const tag = <u32>load<u8>(at)
    const next = load<u32>(at, 1)
    const kind = tag & 3
    let size = (tag >> 2) + 1
    if (kind === 0) {
      at++
      if (size > 60) {
        at += size - 60
        size = (next & (<u32>-1 >> ((64 - size) << 3))) + 1
        if (at > end) return false
      }
      if (size > end - at || size > stop - out) return false
      if (size > 256) memory.copy(out, at, size)
      else copyOver(out, at, size)
      at += size
    } else {
      let distance = next
      if (kind === 1) {
        size = ((tag >> 2) & 7) + 4
        distance = ((tag >> 5) << 8) | (next & 255)
        at += 2
      } else if (kind === 2) {
        distance = next & 0xffff
        at += 3
      } else at += 5
      if (distance - 1 >= out - start || size > stop - out) return false
      const from = out - distance
      if (size - 4 <= 4 && distance >= size) {
        // Loading just these bytes lets the processor take them from the store before, as in a column of integers.
        store<u64>(out, <u64>load<u32>(from) | ((<u64>load<u32>(from + size - 4)) << ((size - 4) << 3)))
      } else if (distance >= 16 || distance >= size) copyOver(out, from, size)
      else for (let i: u32 = 0; i < size; i++) store<u8>(out + i, load<u8>(from + i))
    }
    out += size
  }
  return at === end && out === stop
}
