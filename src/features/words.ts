import { createRequire } from 'node:module'
import type { Jieba } from '@node-rs/jieba'

/** Latin letters and digits never have a word boundary between them. */
const ONE_WORD = /^[a-z0-9ß-öø-ž]+$/
const CHINESE = /(\p{Script=Han}+)/u
const KANA = /[\p{Script=Hiragana}\p{Script=Katakana}]/u
/** Intl.Segmenter's time grows with the square of a text's length, so it gets a phrase at a time. */
const PHRASES = /[^ 。、]{1,1000}/gu
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u

let segmenter: Intl.Segmenter | undefined
let jieba: Jieba | undefined

function addSegmented(text: string, words: string[]): void {
  if (!LETTER_OR_DIGIT.test(text)) return
  // The machine's own locale must have no say.
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' })
  for (const { segment } of segmenter.segment(text)) if (LETTER_OR_DIGIT.test(segment)) words.push(segment)
}

/** The dictionary takes a fifth of a second to load, so that waits for the first Chinese character. */
function chineseWords(text: string): string[] {
  if (!jieba) {
    const require = createRequire(import.meta.url)
    jieba = require('@node-rs/jieba').Jieba.withDict(require('@node-rs/jieba/dict').dict) as Jieba
  }
  return jieba.cut(text, true)
}

/** Japanese shares Chinese characters, and is told by its kana. */
function addWords(phrase: string, words: string[]): void {
  const runs = KANA.test(phrase) ? [phrase] : phrase.split(CHINESE)
  runs.forEach((run, i) => {
    if (i % 2) words.push(...chineseWords(run))
    else if (ONE_WORD.test(run)) words.push(run)
    else addSegmented(run, words)
  })
}

/** The words of a text, in lower case and with full-width letters and curly apostrophes made plain. */
export function wordsOf(text: string): string[] {
  const plain = text.normalize('NFKC').toLowerCase().replaceAll('’', "'")
  if (ONE_WORD.test(plain)) return [plain]
  const words: string[] = []
  for (const phrase of plain.match(PHRASES) ?? []) addWords(phrase, words)
  return words
}
