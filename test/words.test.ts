import fc from 'fast-check'
import { expect, test } from 'vitest'
import { encode } from '../src/features/encode.js'
import { WordReader } from '../src/features/word-reader.js'

const feature = { column: 'bio', kind: 'text', weight: 1 }

/** The words of each text, in order, by the path that the scan takes. */
function wordsOfEach(texts) {
  const words = []
  const reader = new WordReader(feature, (word) => words.push(word) - 1)
  reader.readTexts(texts)
  reader.free()
  const offsets = reader.offsets.view()
  return texts.map((_, i) => Array.from(reader.keys.view().subarray(offsets[i], offsets[i + 1]), (key) => words[key]))
}

const segmenter = new Intl.Segmenter('en', { granularity: 'word' })
const bySegmenter = (text) =>
  Array.from(segmenter.segment(text.normalize('NFKC').toLowerCase().replaceAll('’', "'")))
    .filter(({ segment }) => /[\p{L}\p{N}]/u.test(segment))
    .map(({ segment }) => segment)

const characters = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => String.fromCodePoint(from + i))

test("every ASCII and Latin character, beside letters and digits, gives Intl.Segmenter's words", () => {
  const texts = characters(0, 0x17f).flatMap((c) => [
    `a${c}b`,
    `1${c}2`,
    `a${c}1`,
    `${c}a${c}`,
    `a${c}${c}b`,
    `a.${c}b`,
    `א${c}ב`,
  ])
  expect(wordsOfEach(texts)).toEqual(texts.map(bySegmenter))
})

test("any text without Chinese gives Intl.Segmenter's words", () => {
  const unit = fc.oneof(
    { weight: 6, arbitrary: fc.constantFrom(...'abeZÉß019  ') },
    { weight: 3, arbitrary: fc.constantFrom(...characters(0, 0x7f), ...'.,.,\'":;_') },
    { weight: 2, arbitrary: fc.constantFrom(...'яЖλאبक한’·—…\u00a0\u00ad\u200d\u0301Ａ１😀', 'สวัสดี', 'カタカナ') },
  )
  const property = fc.property(fc.array(fc.string({ unit, maxLength: 70, size: 'max' })), (texts) => {
    expect(wordsOfEach(texts)).toEqual(texts.map(bySegmenter))
  })
  fc.assert(property, { seed: 1, numRuns: 600 })
})

test('Chinese goes to jieba, the words amid it and Japanese to Intl.Segmenter', () => {
  const japanese = '私は東京に住んでいます。'
  expect(wordsOfEach(['母婴优惠券，ｉＰｈｏｎｅ１５和Café！', japanese])).toEqual([
    ['母婴', '优惠券', 'iphone15', '和', 'café'],
    bySegmenter(japanese),
  ])
})

test('texts of the greatest length are read in linear time, and longer ones refused', () => {
  const start = process.cpuUsage()
  const counts = wordsOfEach(['a '.repeat(1 << 19), 'я—'.repeat(100_000), 'b']).map((words) => words.length)
  expect(counts).toEqual([1 << 19, 100_000, 1])
  expect(process.cpuUsage(start).user).toBeLessThan(5e6)
  expect(() => wordsOfEach(['a', 'a'.repeat(2 ** 20 + 1)])).toThrow('the limit for a cell')
})

test('a list of texts is one text, and `missing` names whole texts', () => {
  const labels = ['red shoes', 'Red hat', 'N/A', 'a hat']
  const cells = { type: 'text', labels, codes: Int32Array.of(0, 1, 2, -1, 3), offsets: Int32Array.of(0, 2, 3, 4, 5) }
  const found = encode({ ...feature, missing: ['n/a'] }, cells)
  expect([...found.offsets]).toEqual([0, 3, 3, 3, 5])
  expect(Array.from(found.codes, (code, i) => `${found.labels[code]} ${found.weights[i]}`).join()).toBe(
    'red 2,shoes 1,hat 1,a 1,hat 1',
  )
})
