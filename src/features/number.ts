import { BadValue } from '../errors.js'
import type { Kind, ToNumber } from './feature.js'

const PLAIN_NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i
const NO_NUMBER = /^(|na|n\/a|null|\\n|nan|[-+]?inf(inity)?)$/i

export const toNumber: ToNumber = (feature) => (cell) => {
  const text = cell.trim()
  if (NO_NUMBER.test(text) || feature.missing?.includes(text)) return Number.NaN
  if (/^(true|false)$/i.test(text)) return Number(text.length === 4)
  if (!PLAIN_NUMBER.test(text))
    throw new BadValue(cell, 'is not a number. Correct it, or list it under `missing` in the config.')
  return Number.isFinite(Number(text)) ? Number(text) : Number.NaN
}

export const number: Kind = { shape: 'number', toNumber }
