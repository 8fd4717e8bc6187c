import examples from 'libphonenumber-js/examples.mobile.json' with { type: 'json' }
import { getCountryCallingCode, parsePhoneNumberFromString } from 'libphonenumber-js/min'
import { expect, test } from 'vitest'
import { readPhone } from '../src/contact/phones.js'
import { randomFrom } from './support/random.js'

test('the short cut gives what libphonenumber gives, in every country and however a number is dialled', () => {
  const random = randomFrom(5)
  const digits = (count) => Array.from({ length: count }, () => Math.floor(random() * 10)).join('')
  const differences = []
  for (const [country, example] of Object.entries(examples)) {
    const code = getCountryCallingCode(country)
    for (let i = 0; i < Number(process.env.PHONE_ROUNDS ?? 6); i++) {
      const kept = i % 6
      const national =
        example.slice(0, kept) + digits(example.length - kept + (random() < 0.2 ? Math.floor(random() * 5) - 2 : 0))
      for (const prefix of ['', '0', '8 ', code, `00${code}`, `+${code} `, `+${code} (0) `]) {
        const parsed = parsePhoneNumberFromString(prefix + national, country)
        const ours = readPhone(prefix + national, country)
        if ((ours && `+${ours.code}${ours.national}`) !== (parsed?.isPossible() ? parsed.number : undefined))
          differences.push([country, prefix + national, ours, parsed?.number])
      }
    }
  }
  expect(differences).toEqual([])
})
