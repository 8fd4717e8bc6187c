import { BadValue } from '../errors.js'
import type { Kind } from './feature.js'

const MS_PER_DAY = 86_400_000
const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d[\d:.]*)(Z|[-+]\d\d:\d\d)?)?$/

/** A date is the number of days since 1970. A time without a zone is taken as UTC. */
export const date: Kind = {
  shape: 'number',
  toNumber: (feature) => (cell) => {
    const text = cell.trim()
    if (!text || feature.missing?.includes(text)) return Number.NaN
    const [, day, time = '00:00', zone = 'Z'] = ISO_DATE.exec(text) ?? []
    const milliseconds = day ? Date.parse(`${day}T${time}${zone}`) : Number.NaN
    if (Number.isNaN(milliseconds))
      throw new BadValue(cell, 'is not a date. Correct it, or list it under `missing` in the config.')
    return milliseconds / MS_PER_DAY
  },
}
