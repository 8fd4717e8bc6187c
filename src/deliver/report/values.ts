import { formatCount } from '../../wording.js'

export const MS_PER_DAY = 86_400_000
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ')
const MOST_CHARACTERS = 100

/** Users' text, cut short and without the characters that would steer a terminal or reverse a line. */
export function clip(text: string, most = MOST_CHARACTERS): string {
  const characters = [...text.slice(0, 2 * most + 2).replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, ' ')]
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : characters.join('')
}

/** Four digits get no comma, since they may be a year. */
export function formatNumber(value: number): string {
  const size = Math.abs(value)
  if (size < 10_000 || size >= 1e18) return String(Number(value.toPrecision(7)))
  return formatCount(value)
}

/** Days since 1970 as "3 Nov 2026". */
export function formatDay(days: number): string {
  const date = new Date(Math.floor(days) * MS_PER_DAY)
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}`
}
