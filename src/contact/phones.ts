import { type CountryCode, isSupportedCountry, parsePhoneNumberFromString } from 'libphonenumber-js/min'

/** A number whose country is known. E.164 is `+`, the code, and the national number. */
export interface Phone {
  code: string
  national: string
}

function parse(text: string, country: string | undefined): Phone | undefined {
  const region = country && isSupportedCountry(country) ? (country as CountryCode) : undefined
  const found = parsePhoneNumberFromString(text, region)
  // Length alone decides. Which prefixes are in use changes faster than installed libraries do.
  return found?.isPossible() ? { code: found.countryCallingCode, national: found.nationalNumber } : undefined
}

const ONLY_DIGITS = /^\+?[\d ().-]+$/
/** Between them they begin as subscribers' numbers, trunk prefixes and Argentina's 15 do. */
const PROBES = ['2345678', '9876543', '5512340', '1500001', '0654321']
const HEAD_DIGITS = { international: 6, national: 3 }
const MOST_HEADS = 200_000

/** For a country, a number's first digits and its length: how every such number begins, or null if they differ. */
const heads = new Map<string, Phone | null>()

function sharedStart(head: string, tailDigits: number, country: string | undefined): Phone | null {
  const starts = PROBES.map((probe) => {
    const tail = probe.slice(0, tailDigits)
    const found = parse(head + tail, country)
    return found?.national.endsWith(tail) ? { ...found, national: found.national.slice(0, -tailDigits) } : null
  })
  const [first] = starts
  return starts.every((each) => each?.code === first?.code && each?.national === first?.national) ? first : null
}

/**
 * Reads a number as libphonenumber does. That takes over 10 µs, but it rewrites only how a number begins, so it is asked
 * once for each beginning. `country` is for numbers without a `+`.
 */
export function readPhone(text: string, country: string | undefined): Phone | undefined {
  if (!ONLY_DIGITS.test(text)) return parse(text, country)
  const international = text[0] === '+'
  if (!international && !country) return undefined
  const digits = text.replace(/[ ().-]/g, '')
  const tailDigits = Math.min(
    PROBES[0].length,
    digits.length - HEAD_DIGITS[international ? 'international' : 'national'],
  )
  if (tailDigits < 4) return parse(digits, country)
  const head = digits.slice(0, -tailDigits)
  const key = `${international ? '' : country}${tailDigits}${head}`
  let start = heads.get(key)
  if (start === undefined) {
    if (heads.size === MOST_HEADS) return parse(digits, country)
    start = sharedStart(head, tailDigits, country)
    heads.set(key, start)
  }
  return start ? { code: start.code, national: start.national + digits.slice(-tailDigits) } : parse(digits, country)
}
