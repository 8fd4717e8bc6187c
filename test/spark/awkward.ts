import { hash } from 'node:crypto'
import { literal } from '../support/duckdb.js'

export const AWKWARD = [
  "it's",
  'say "hi"',
  'back\\slash\\',
  'tick`tock',
  'a; DROP VIEW b;',
  'line\nbreak;\n--',
  `\${x} \${env:HOME}`,
  '母婴 优惠券',
  '/* 50%',
]
export const quoted = (name) => `"${name.replaceAll('"', '""')}"`

/** Spellings that only our own rules make equal, or missing. */
const LABELS = [...AWKWARD, 'Café', ' CAFE\u0301 ', 'ΟΔΟΣ', 'οδος', 'İ', '', 'NULL', '42', '42.0', '😀']
const oneOf = (texts, index) => `[${texts.map(literal)}][1 + (${index}) % ${texts.length}]`
const draw = (salt, count) => `(hash(i, ${salt}) % ${count})::INT`
const label = (salt) => oneOf(LABELS, `${draw(salt, 7)} * ${draw(`${salt} + 1`, 4)} + (i % 5 = 0)::INT * 3`)
const sometimes = (value, salt) => `IF(${draw(salt, 9)} > 0, ${value}, NULL)`

const ID = `CASE i % 100 WHEN 1 THEN ' ' || i || chr(160) WHEN 2 THEN i || '.0' WHEN 3 THEN '00' || i WHEN 4 THEN (i - 10)::TEXT
  WHEN 6 THEN ${oneOf(AWKWARD, 'i')} || i WHEN 7 THEN IF(i < 1000, NULL, '') ELSE i::TEXT END`

/** A base with every type of column, under awkward names, and with ids that repeat, are blank or are oddly spelled. */
export function writeAwkwardBase(w, name) {
  const columns = [
    sometimes(label(10), 1),
    sometimes(`${draw(2, 50)} + (i % 5 = 0)::INT * 20 - 1`, 3),
    sometimes(`list_transform(range(${draw(4, 6)}), lambda t: ${label('t + 20')})`, 5),
    `MAP(['a', 'A ', 'k' || ${draw(6, 9)}], [${draw(7, 3)}::DOUBLE, ${sometimes('0.5', 8)}, 1 + (i % 5 = 0)::INT])`,
    sometimes(`DATE '2024-01-01' + ${draw(30, 300)} + (i % 5 = 0)::INT * 60`, 31),
    `TIMESTAMP '2024-01-01' + to_microseconds(${draw(32, 90)}::BIGINT * 3600000123)`,
    `(['0.5', 'NaN', 'inf', '2.25', '1e7', '0.1'][1 + ${draw(33, 6)}])::FLOAT`,
    `{'城市': ${label(34)}, 'a.b': (${draw(36, 40)} / 7)::DECIMAL(38, 18)}`,
    sometimes(`[${draw(37, 9)} / 3, ${sometimes('i % 5', 38)}, 1]::DOUBLE[]`, 39),
  ].map((value, i) => `${value} AS ${quoted(AWKWARD[i])}`)
  return w.parquet(
    name,
    `SELECT ${ID} AS user_id, ${columns},
      i % 3 = 0 AS flag, ${draw(40, 5)} * 1e7::DOUBLE AS float_code, (${draw(41, 4)} * 2.5)::DECIMAL(12, 9) AS decimal_code,
      [{'weight': ${draw(42, 4)}, 'tag': 't' || ${draw(43, 7)}}] AS records, [${draw(44, 5)}, ${draw(45, 5)}] AS item_ids,
      ${oneOf(['US', 'France', 'gb'], 'i')} AS country,
      IF(i % 4 = 0, 'Ann <U.' || i || '+x@Gmail.com>', ' u' || i || '@example.com') AS email,
      CASE i % 3 WHEN 0 THEN '(650) 555-' WHEN 1 THEN '06 12 34 ' ELSE '+44 7911 12' END || lpad(i::TEXT, 4, '0') AS phone
    FROM range(4000) t(i)`,
  )
}

/** Writes the seeds and the exclusion lists, and returns the config for that base. */
export function awkwardConfig(w, base) {
  const every = (step, from, spell) => Array.from({ length: 3000 / step }, (_, i) => spell(from + i * step)).join('\n')
  const e164 = (i) => `${['+1650555', '+3361234', '+44791112'][i % 3]}${String(i).padStart(4, '0')}`
  w.write('fifths.csv', `user_id\n${every(5, 0, String)}`)
  w.write('buyers.csv', `Email\n${every(15, 4, (i) => `U${i}@${i % 4 ? 'example' : 'gmail'}.com`)}`)
  w.write('ids.csv', `user_id\n${every(50, 1, String)}\n2\n003`)
  w.write(
    'contacts.csv',
    `Email,Phone\n${every(25, 8, (i) => `u${i}@${i % 4 ? 'example' : 'gmail'}.com,${e164(i + 1)}`)}`,
  )
  w.write(
    'digests.csv',
    `email_sha256,phone_md5\n${every(20, 11, (i) => `${hash('sha256', `u${i}@example.com`)},${hash('md5', e164(i + 2))}`)}`,
  )
  w.write('strangers.csv', 'email\nnobody@example.com')
  return {
    base,
    n: '100%',
    features: {
      [AWKWARD[0]]: 'category',
      [`${AWKWARD[7]}.城市`]: 'category',
      [AWKWARD[1]]: { kind: 'number', missing: [-1] },
      [AWKWARD[8]]: 'vector',
      float_code: 'category',
      decimal_code: 'category',
      item_ids: 'tags',
    },
    columns: [AWKWARD[0], AWKWARD[6]],
    audiences: [
      { seed: 'fifths.csv', exclude: ['ids.csv', 'contacts.csv', 'digests.csv'], to: ['meta'] },
      { seed: 'buyers.csv', n: 700, exclude: [{ file: 'strangers.csv', optional: true }] },
    ],
  }
}
