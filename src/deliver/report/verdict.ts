import type { Manifest } from '../records.js'

type Quality = NonNullable<Manifest['quality']>

export interface Verdict {
  tone: 'good' | 'weak' | 'unknown'
  /** One sentence about the audience as delivered. */
  headline: string
}

/** "4.2", and "12" from ten up. */
export function formatLift(lift: number): string {
  return lift.toFixed(lift < 9.95 ? 1 : 0)
}

export function formatInterval(low: number, high: number): string {
  return `95% interval ${formatLift(low)} to ${formatLift(high)}`
}

/** With its 95% interval. */
export type Lift = Record<'lift' | 'low' | 'high', number>

/** The lift in the base's top tenth. */
export function topLift({ lift, lift_low, lift_high }: Quality): Lift {
  return { lift, low: lift_low, high: lift_high }
}

/** The lift at the delivered size. */
export function deliveredLift(quality: Quality): Lift {
  return { lift: quality.lift_at_size ?? quality.lift, low: quality.lift_low, high: quality.lift_high }
}

export function verdictOf({ quality, counts }: Manifest): Verdict {
  if (!counts.audience) return { tone: 'weak', headline: 'No user made it into this audience.' }
  if (!quality) return { tone: 'unknown', headline: 'The seed is too small to tell how good this audience is.' }
  const { lift, low } = deliveredLift(quality)
  if (low <= 1 || lift < 1.05)
    return { tone: 'weak', headline: 'These users are not clearly more like your seed than random users are.' }
  const times = lift < 2.95 ? Number(lift.toFixed(1)) : Number(Math.round(lift).toPrecision(2))
  return {
    tone: 'good',
    headline: `These users are about ${times} times as likely to resemble your seed as a random user.`,
  }
}
