import { describe, expect, test } from 'vitest'
import { randomFrom } from './support/random.js'
import { workspace } from './support/workspace.js'

const tableOf = (texts, first) => `id,bio\n${texts.map((text, i) => `${first + i},"${text}"\n`).join('')}`

/** The score of each text, in the order given. */
async function scores(texts, queries, method, bio = {}) {
  const here = workspace()
  here.write('base.csv', tableOf(texts, 1))
  here.write('seed.csv', tableOf(queries, 1_000_000))
  here.write('config.json', JSON.stringify({ features: { bio: { kind: 'text', ...bio } } }))
  const { rows } = await here.expand(`--config config.json --base base.csv --seed seed.csv --n 100% --method ${method}`)
  return rows.sort((a, b) => a[0] - b[0]).map((row) => Number(row[2]))
}

const cosines = async (texts, query, bio) => (await scores(texts, [query], 'mean', bio)).map((score) => 2 * score - 1)
const near = (values) => values.map((value) => expect.closeTo(value, 5))
const idf = (rowsWith, rows) => 1 + Math.log((rows + 1) / (rowsWith + 1))

describe('under the plain mean', () => {
  test('sentences, by word counts', async () => {
    const texts = ['this is the second second document', 'and the third one', 'Is this the first document?']
    expect(await cosines(texts, 'this is the first document', { weighting: 'tf' })).toEqual(
      near([0.632456, 0.223607, 1]),
    )
  })

  test('Chinese, by word counts', async () => {
    const found = await cosines(['这只皮靴号码不小，那只更合适'], '这只皮靴号码大了。那只号码合适', { weighting: 'tf' })
    expect(found).toEqual(near([10 / Math.sqrt(154)]))
  })

  test('tfidf is the default, and a boost multiplies a word on both sides', async () => {
    const [red, shoes, rare] = [idf(3, 4), 2 * idf(2, 4), idf(1, 4)]
    const query = Math.hypot(red, shoes)
    expect(await cosines(['red red shoes', 'red hat', 'shoes', 'red'], 'red shoes', { boost: { Shoes: 2 } })).toEqual(
      near([
        (2 * red ** 2 + shoes ** 2) / query / Math.hypot(2 * red, shoes),
        red ** 2 / query / Math.hypot(red, rare),
        shoes / query,
        red / query,
      ]),
    )
  })

  test('tags take boosts, and count once however often they repeat', async () => {
    const found = await cosines(['a|a|b', 'b|c', 'c'], 'a|b', { kind: 'tags', boost: { A: 3, c: 2 } })
    expect(found).toEqual(near([1, 1 / Math.sqrt(10 * 5), 0]))
  })

  test('a text without words scores 0', async () => {
    expect(await scores(['red', '', '?!'], ['red'], 'mean')).toEqual([1, 0, 0])
  })
})

describe('lucene', () => {
  const texts = ['red red shoes sale', 'red hat', 'blue shoes', 'red', 'green scarf']

  test('scores are those worked out by hand', async () => {
    // idf(red) = 1 + ln(6/4) = 1.405465, idf(shoes) = 1 + ln(6/3) = 1.693147, and the query norm is 0.454448.
    // The first text: (√2 × 1.975332 + 2.866747) × 0.454448 / √4 × 2/2. The second: 1.975332 × 0.454448 / √2 × 1/2.
    expect(await scores(texts, ['red shoes'], 'lucene')).toEqual(near([1.286155, 0.31738, 0.460605, 0.448843, 0]))
  })

  test('boosts, a word that no row has, and a word boosted to nothing', async () => {
    const [red, shoes, socks] = [idf(3, 5), idf(2, 5), idf(0, 5)]
    const norm = 1 / Math.hypot(red, 3 * shoes, socks)
    const found = await scores(texts, ['red shoes', 'socks hat red'], 'lucene', { boost: { shoes: 3, hat: 0 } })
    expect(found.slice(0, 3)).toEqual(
      near([
        (((Math.SQRT2 * red ** 2 + 3 * shoes ** 2) * norm) / 2) * (2 / 3),
        (red ** 2 * norm) / Math.SQRT2 / 3,
        (3 * shoes ** 2 * norm) / Math.SQRT2 / 3,
      ]),
    )
  })

  test('a long text that answers the query is not buried under a short one that half does', async () => {
    const long =
      'our guide to waterproof boots covers soles laces leather care sizes weight price and where to buy them'
    const shelf = [long, 'dancing boots', 'waterproof phone', 'garden chairs']
    const byCosine = await scores(shelf, ['waterproof boots'], 'mean')
    const byLucene = await scores(shelf, ['waterproof boots'], 'lucene')
    expect(byCosine[0]).toBeLessThan(byCosine[1])
    expect(byLucene[0]).toBe(Math.max(...byLucene))
  })

  test('each column is a field with its own length and weight, and other kinds are left out', async () => {
    const here = workspace()
    here.write('base.csv', 'id,bio,likes,age\n1,red shoes,a|b,30\n2,red,c,40\n3,hat,a,50\n')
    here.write('seed.csv', 'bio,likes\nred,a\n')
    here.write('config.yaml', 'features: { bio: { kind: text, weight: 2 }, likes: tags, age: number }')
    const args = '--config config.yaml --base base.csv --seed seed.csv --n 3 --method lucene'
    const { rows, manifest } = await here.expand(args)
    const unit = idf(2, 3) / Math.sqrt(5)
    expect(rows.map((row) => Number(row[2]))).toEqual(near([(3 * unit) / Math.SQRT2, unit, unit / 2]))
    expect(manifest.ignored.age).toContain('only text and tags')
    expect((await here.expand(`${args} --min-score 1.1`)).ids).toEqual(['1'])
    expect(await here.refusal(`${args} --ignore bio --ignore likes`)).toContain('no text or tags column')
    here.write('seed.csv', 'bio,likes\n?,\n')
    expect(await here.refusal(args)).toContain('no word or tag')
  })
})

describe('a base of many texts', () => {
  const random = randomFrom(3)
  const word = (topic) =>
    random() < 0.3 ? `topic${topic}x${Math.floor(random() * 8)}` : `w${Math.floor(random() ** 3 * 3000)}`
  const texts = Array.from({ length: 12_000 }, (_, i) => Array.from({ length: 12 }, () => word((i + 1) % 10)).join(' '))
  const seed = (topic) => `id\n${Array.from({ length: 200 }, (_, i) => 10 * (i + 1) + topic).join('\n')}\n`
  const planted = (ids) => ids.filter((id) => id % 10 === 7).length / ids.length

  function prepared(bio = 'text') {
    const here = workspace()
    here.write('base.csv', tableOf(texts, 1))
    here.write('seed.csv', seed(7))
    here.write('other.csv', seed(2))
    here.write('config.json', JSON.stringify({ features: { bio }, n: 500 }))
    return here
  }

  test.each(['learned', 'mean', 'lucene'])(
    '%s gives one audience, whatever the layout or the other seeds',
    async (method) => {
      const here = prepared()
      const source = `FROM '${here.path('base.csv')}' ORDER BY bio`
      await here.parquet(
        'lists.parquet',
        `SELECT id, string_split(bio, ' w1 ').list_transform(lambda t, i: if(i > 1, 'w1 ', '') || t) bio ${source}`,
        'ROW_GROUP_SIZE 5000',
      )
      const args = `--config config.json --method ${method} --seed seed.csv`
      const plain = await here.expand(`${args} --base base.csv`)
      expect((await here.expand(`${args} --seed other.csv --base lists.parquet --out again`)).csv).toBe(plain.csv)
      if (method !== 'lucene') expect(planted(plain.ids)).toBeGreaterThan(0.95)
    },
  )

  test('under the default method, a boost of 0 drops a word', async () => {
    const boost = Object.fromEntries(Array.from({ length: 8 }, (_, i) => [`topic7x${i}`, 0]))
    const others = Object.keys(boost).flatMap((name) => [...'012345689'].map((topic) => [name.replace('7', topic), 0]))
    const here = prepared({ kind: 'text', boost: { ...boost, ...Object.fromEntries(others) } })
    const { ids } = await here.expand('--config config.json --seed seed.csv --base base.csv')
    expect(planted(ids)).toBeLessThan(0.6)
  })
})
