import { powerOfTwo } from '../table/id-index.js'

/** 64-bit hashes, as pairs of halves, each with the row that it came from. */
export interface Keys {
  hashes: Int32Array
  rows: Int32Array
}

/** Open-addressed, in memory that all threads share. A slot is a hash's two halves, then its row plus one. */
export type KeyIndex = Int32Array

const SLOT = 3

function slotOf(index: KeyIndex, low: number, high: number): number {
  const mask = index.length / SLOT - 1
  let slot = low & mask
  while (index[SLOT * slot + 2] && (index[SLOT * slot] !== low || index[SLOT * slot + 1] !== high))
    slot = (slot + 1) & mask
  return SLOT * slot
}

export function emptyKeyIndex(keys: number): KeyIndex {
  return new Int32Array(new SharedArrayBuffer(4 * SLOT * powerOfTwo(Math.max(1.5 * keys, 1 << 12))))
}

/** Returns the first row that has the hash. */
export function addKey(index: KeyIndex, low: number, high: number, row: number): number {
  const at = slotOf(index, low, high)
  index[at] = low
  index[at + 1] = high
  if (!index[at + 2] || row < index[at + 2]) index[at + 2] = row + 1
  return index[at + 2] - 1
}

export function indexKeys(pieces: Keys[]): KeyIndex {
  const index = emptyKeyIndex(pieces.reduce((sum, { rows }) => sum + rows.length, 0))
  for (const { hashes, rows } of pieces) {
    for (let i = 0; i < rows.length; i++) addKey(index, hashes[2 * i], hashes[2 * i + 1], rows[i])
  }
  return index
}

/** The first row that has this hash, or -1. */
export function findKey(index: KeyIndex, low: number, high: number): number {
  return index[slotOf(index, low, high) + 2] - 1
}
