/** Letters only, so that `U.S.A.` and `Côte d’Ivoire` are found however they are typed. */
function lettersOf(name: string): string {
  return name
    .normalize('NFKD')
    .toLowerCase()
    .replaceAll('&', 'and')
    .replace(/^the |\P{L}/gu, '')
}

/** Common names that the runtime's locale data lacks. */
const ALIASES = {
  US: ['usa', 'united states of america'],
  GB: ['uk', 'gbr', 'great britain', 'england', 'scotland', 'wales', 'northern ireland'],
  CN: ['chn', 'prc', '中国大陆'],
  HK: ['hkg', '中国香港'],
  TW: ['twn', '中国台湾'],
  KR: ['kor', 'korea', 'republic of korea'],
  TR: ['tur', 'turkey'],
  CZ: ['cze', 'czech republic'],
  AE: ['are', 'uae'],
  RU: ['rus', 'russian federation'],
}
const LANGUAGES = ['en', 'zh', 'de', 'fr', 'es', 'pt']
/** Codes of the locale data that are no countries. */
const NOT_COUNTRIES = /^(EU|EZ|UN|QO|XA|XB|ZZ)$/

let known: Map<string, string> | undefined

function countryNames(): Map<string, string> {
  const letters = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ']
  const namers = LANGUAGES.flatMap((language) =>
    (['long', 'short'] as const).map(
      (style) => new Intl.DisplayNames(language, { type: 'region', style, fallback: 'none' }),
    ),
  )
  // A retired code, such as DD, has the name of its successor.
  const codes = letters
    .flatMap((first) => letters.map((second) => first + second))
    .filter((code) => namers[0].of(code) && !NOT_COUNTRIES.test(code) && new Intl.Locale(`und-${code}`).region === code)
  return new Map([
    ...namers.toReversed().flatMap((namer) => codes.map((code) => [lettersOf(namer.of(code) ?? code), code] as const)),
    ...Object.entries(ALIASES).flatMap(([code, names]) => names.map((name) => [lettersOf(name), code] as const)),
    ...codes.map((code) => [code.toLowerCase(), code] as const),
  ])
}

/** The two-letter ISO code, in capitals, of a country's code or name. */
export function countryCode(text: string): string | undefined {
  known ??= countryNames()
  return known.get(text.toLowerCase()) ?? known.get(lettersOf(text))
}
