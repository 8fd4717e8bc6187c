// XXH64 with seed 42, which is Spark's xxhash64. Control groups rest on these values: they must never change.

const SEED: u64 = 42
const PRIME_1: u64 = ((<u64>0x9e3779b1) << 32) | 0x85ebca87
const PRIME_2: u64 = ((<u64>0xc2b2ae3d) << 32) | 0x27d4eb4f
const PRIME_3: u64 = ((<u64>0x165667b1) << 32) | 0x9e3779f9
const PRIME_4: u64 = ((<u64>0x85ebca77) << 32) | 0xc2b2ae63
const PRIME_5: u64 = ((<u64>0x27d4eb2f) << 32) | 0x165667c5

function round(lane: u64, word: u64): u64 {
  return rotl<u64>(lane + word * PRIME_2, 31) * PRIME_1
}

function merge(hash: u64, lane: u64): u64 {
  return (hash ^ round(0, lane)) * PRIME_1 + PRIME_4
}

function absorb(hash: u64, word: u64): u64 {
  return rotl<u64>(hash ^ round(0, word), 27) * PRIME_1 + PRIME_4
}

function avalanche(hash: u64): u64 {
  hash = (hash ^ (hash >> 33)) * PRIME_2
  hash = (hash ^ (hash >> 29)) * PRIME_3
  return hash ^ (hash >> 32)
}

export function hashInteger(value: u64): u64 {
  return avalanche(absorb(SEED + PRIME_5 + 8, value))
}

export function hashBytes(at: usize, length: u32): u64 {
  const end = at + length
  let hash = SEED + PRIME_5
  if (length >= 32) {
    let a = SEED + PRIME_1 + PRIME_2
    let b = SEED + PRIME_2
    let c = SEED
    let d = SEED - PRIME_1
    for (; at + 32 <= end; at += 32) {
      a = round(a, load<u64>(at))
      b = round(b, load<u64>(at, 8))
      c = round(c, load<u64>(at, 16))
      d = round(d, load<u64>(at, 24))
    }
    hash = rotl<u64>(a, 1) + rotl<u64>(b, 7) + rotl<u64>(c, 12) + rotl<u64>(d, 18)
    hash = merge(merge(hash, a), b)
    hash = merge(merge(hash, c), d)
  }
  hash += length
  for (; at + 8 <= end; at += 8) hash = absorb(hash, load<u64>(at))
  if (at + 4 <= end) {
    hash = rotl<u64>(hash ^ (<u64>load<u32>(at) * PRIME_1), 23) * PRIME_2 + PRIME_3
    at += 4
  }
  for (; at < end; at++) hash = rotl<u64>(hash ^ (<u64>load<u8>(at) * PRIME_5), 11) * PRIME_1
  return avalanche(hash)
}
