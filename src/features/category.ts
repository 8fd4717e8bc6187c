import type { Kind, ToLabel } from './feature.js'

export function normalise(text: string): string {
  return text.trim().toLowerCase().normalize('NFC')
}

export const toLabel: ToLabel = (feature) => {
  const missing = new Set(['', ...(feature.missing ?? []).map((value) => normalise(String(value)))])
  return (text) => {
    const label = normalise(text)
    return missing.has(label) ? null : label
  }
}

export const category: Kind = { shape: 'category', toLabel }
