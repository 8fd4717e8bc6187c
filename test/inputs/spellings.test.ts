import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { CUSTOMERS, csvOf, customers, KINDS, linesOf, SEED, TABLE } from './customers.js'

const rotating =
  (...spellings) =>
  (value, i) =>
    spellings[i % spellings.length](value, i)
const dated = (pattern) => (day) => day.replace(/(\d+)-0?(\d+)-0?(\d+)/, pattern)
const money = (locale) => (spend) => spend.toLocaleString(locale, { minimumFractionDigits: 2 })
const joined = (separator) => (tags) => tags.join(separator)
const NO_AGE = ['', 'NA', 'N/A', 'NULL', '\\N', 'NaN', 'inf', '-Infinity']

const SPELLINGS = {
  'semicolons, decimal commas and day-first dates under sep=;': `sep=;\r\n${csvOf(CUSTOMERS, {
    delimiter: ';',
    end: '\r\n',
    spell: { spend: money('de'), joined: dated('$3.$2.$1'), interests: joined(',') },
  })}`,
  'titles, totals, empty rows and columns, spaces, and mixed line ends': `\uFEFFCustomers,,,,,,,,\nExported:,2024-01-05\n\n${csvOf(
    CUSTOMERS,
  )
    .replaceAll(',', ' , ')
    .split('\n')
    .map((line, i) => `${line},,${['\n', '\r\n', '\n,,,,,,,,\n', '\n  \n'][i % 4]}`)
    .join('')}Total,9876,"1,234.50",,,,\n`,
  'currency, percentages, missing words, month-first dates and JSON arrays': csvOf(CUSTOMERS, {
    spell: {
      age: (age, i) => (age === null ? NO_AGE[(i / 17) % NO_AGE.length] : `${age}%`),
      spend: rotating(
        money('en'),
        (spend) => `$${spend}`,
        (spend) => `${spend} €`,
      ),
      joined: dated('$2/$3/$1'),
      interests: (tags) => JSON.stringify(tags),
    },
  }),
  'letter case, accents, truths, Chinese dates and repeated tags': csvOf(CUSTOMERS, {
    spell: {
      city: (city, i) =>
        city
          ? [
              city.toUpperCase().replace('L', 'Ｌ').replace(' ', '\u00a0'),
              `${city.toLowerCase()} `,
              city.normalize('NFD'),
            ][i % 3]
          : ['\\N', 'NULL', 'NA'][i % 3],
      member: (member, i) => (member ? ['yes', 'TRUE', 'Y', '是'] : ['no', 'FALSE', 'n', '否'])[i % 4],
      joined: rotating(
        dated('$1年$2月$3日'),
        dated('$1/$2/$3'),
        (day) => `${day}T08:00:00+08:00`,
        (day) => new Date(day).toUTCString(),
      ),
      interests: (tags) => [...tags, ...tags.slice(0, 1)].join('; ').toUpperCase(),
    },
  }),
  "Python's lists, and line breaks inside quotes": csvOf(CUSTOMERS, {
    spell: {
      city: (city) => (city ? `${city}\n` : ''),
      interests: (tags) => `[${tags.map((tag) => `'${tag}'`).join(', ')}]`,
    },
  }),
  "Spark's backslashes before quotes": csvOf(CUSTOMERS, {
    spell: { interests: (tags) => JSON.stringify(tags) },
  }).replaceAll('""', '\\"'),
  'two files joined end to end, and tags between 、': [CUSTOMERS.slice(0, 100), CUSTOMERS.slice(100)]
    .map((some) => csvOf(some, { spell: { interests: joined('、') } }))
    .join(''),
  'UTF-16 with a BOM': iconv.encode(csvOf(CUSTOMERS, { delimiter: '\t' }), 'utf-16'),
}

test.each(Object.keys(SPELLINGS))('a CSV file with %s gives the same audience', async (name) => {
  const space = await customers()
  space.write('users.csv', SPELLINGS[name])
  const { manifest } = await space.expectClean('--base users.csv')
  expect([manifest.features, manifest.ignored]).toEqual([KINDS, {}])
})

test('a tag-table seed may be spelled otherwise than the base', async () => {
  const space = await customers()
  const spell = {
    spend: money('de'),
    joined: dated('$3/$2/$1'),
    interests: joined(','),
    member: (member) => (member ? 'Yes' : 'No'),
  }
  const seeds = CUSTOMERS.filter(({ user_id }) => SEED.includes(user_id))
  space.write('seed.csv', csvOf(seeds, { delimiter: ';', spell }).replace('spend', ' Spend '))
  space.write('users.csv', csvOf(CUSTOMERS, { spell: { joined: dated('$2/$3/$1') } }))
  for (const base of ['users.parquet', 'users.csv'])
    expect((await space.expectClean(`--base ${base} --seed seed.csv`)).manifest.seed.way).toBe('tag table')
})

test.each([
  ['gbk', { Zürich: '北京', 'São Paulo': '上海' }],
  ['windows-1252', { 母婴: '€uro' }],
])('%s needs --encoding, which leaves Unicode files alone', async (encoding, words) => {
  const space = await customers()
  const worded = (records) =>
    csvOf(records).replace(new RegExp(Object.keys(words).join('|'), 'g'), (word) => words[word])
  space.write('users.csv', iconv.encode(worded(CUSTOMERS), encoding))
  space.write('seed.csv', worded(CUSTOMERS.filter(({ user_id }) => SEED.includes(user_id))))
  await space.expectClean(`--base users.csv --seed seed.csv --encoding ${encoding}`)
  const message = await space.refusal('--base users.csv')
  expect(message).toMatch(/users\.csv, line \d+, is not UTF-8.*--encoding/)
  expect(message).not.toContain('\uFFFD')
})

test('an encoding that is wrong or unknown is refused', async () => {
  const space = await customers()
  space.write('users.csv', Buffer.from('user_id,city\n1,Lyon\n2,Caf\xe9\n', 'latin1'))
  expect(await space.refusal('--base users.csv --encoding gbk')).toMatch(/line 3: it is not gbk text/)
  expect(await space.refusal('--base users.csv --encoding klingon')).toMatch(/--encoding "klingon" is not known/)
})

test('a decimal that first comes on row 200,000 is kept, and text there is an error with its row', async () => {
  const space = await customers()
  const rows = (last) =>
    `SELECT i AS user_id, CASE i WHEN 200000 THEN '${last}' ELSE (i % 5)::TEXT END AS orders FROM range(1, 200001) t(i)`
  space.write('seed.csv', 'orders\n4.6\n')
  space.write('raw.yaml', 'features: { orders: { scale: none } }')
  await space.copy('users.csv', rows('4.6'), 'FORMAT csv')
  const { file } = await space.expand(
    '--base users.csv --seed seed.csv --config raw.yaml --n 1 --columns orders --where orders>4',
  )
  expect(file('audience.csv')).toMatch(/\n200000,1,1\.000000,4\.6\n/)
  await space.copy('users.csv', rows('many'), 'FORMAT csv')
  expect(await space.refusal('--base users.csv --seed seed.csv --n 1')).toMatch(
    /users\.csv, row 200000, column "orders": "many" is not a number/,
  )
})

test('dates that do not settle day against month are an error, which `format` settles', async () => {
  const space = await customers()
  const early = CUSTOMERS.map((each) => ({
    ...each,
    joined: `${each.joined.slice(0, 8)}0${1 + (each.joined.slice(8) % 9)}`,
  }))
  space.write('iso.csv', csvOf(early))
  space.write('users.csv', csvOf(early, { spell: { joined: dated('$3/$2/$1') } }))
  expect(await space.refusal('--base users.csv')).toMatch(
    /column "joined".*day or the month first.*format: DD\/MM\/YYYY/,
  )
  space.write('dates.yaml', 'features: { joined: { format: DD/MM/YYYY } }')
  expect((await space.expand('--base users.csv --config dates.yaml')).csv).toBe(
    (await space.expand('--base iso.csv')).csv,
  )
})

test('weighted tags are the same as a map, as pairs in a cell, as JSON, and as a long table', async () => {
  const space = await customers()
  const pairs = ({ user_id, interests }) => interests.map((tag, i) => [tag, (1 + ((user_id + i) % 9)) / 10])
  const users = CUSTOMERS.map((each) => ({
    user_id: each.user_id,
    age: each.age,
    tags: Object.fromEntries(pairs(each)),
  }))
  space.write('users.jsonl', linesOf(users))
  await space.parquet(
    'map.parquet',
    `FROM read_json('${space.path('users.jsonl')}', columns = {user_id: 'INT', age: 'INT', tags: 'MAP(TEXT, DOUBLE)'})`,
  )
  space.write(
    'pairs.csv',
    csvOf(users, {
      spell: {
        tags: (tags) =>
          Object.entries(tags)
            .map((pair) => pair.join(':'))
            .join('|'),
      },
    }),
  )
  space.write('json.csv', csvOf(users, { spell: { tags: (tags) => JSON.stringify(tags) } }))
  const long = users.flatMap(({ tags, ...user }) =>
    [[null, null], ...Object.entries(tags)].map(([tag, weight]) => ({ ...user, tags: tag, weight })),
  )
  space.write('long.csv', csvOf(long))
  const { csv, manifest } = await space.expand('--base map.parquet')
  expect(manifest.features).toEqual({ age: 'number', tags: 'tags' })
  for (const base of ['users.jsonl', 'pairs.csv', 'json.csv', 'long.csv --long tags --long-weight weight'])
    expect((await space.expand(`--base ${base}`)).csv, base).toBe(csv)

  space.write('long.csv', `${csvOf(long)}1000,,wine,heavy\n`)
  expect(await space.refusal('--base long.csv --long tags --long-weight weight')).toContain(
    `row ${long.length + 1}, column "weight": "heavy"`,
  )
})

test('vectors in cells of text are those of a list column', async () => {
  const space = await customers()
  const vectors = `SELECT user_id, [spend / 1000, coalesce(age, 0) / 10, -0.5] AS taste FROM ${TABLE}`
  await space.parquet('vectors.parquet', vectors)
  await space.copy('vectors.csv', vectors, 'FORMAT csv')
  const { csv, manifest } = await space.expand('--base vectors.csv')
  expect(manifest.features).toEqual({ taste: 'vector' })
  expect(csv).toBe((await space.expand('--base vectors.parquet')).csv)
})
