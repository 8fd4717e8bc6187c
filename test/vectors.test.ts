import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { cosine, cosineAllPairs, cosineRowByRow, cosineToRows, nearest, VectorMatrix } from '../dist/index.js'
import { randomFrom } from './support/random.js'

const rounded = (values) => Array.from(values, (value) => Number(value.toFixed(6)))
const counting = (length) => Array.from({ length }, (_, i) => i)
const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0)
const plainCosine = (a, b) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b))

describe('known answers', () => {
  const a = [1, 2, 1, 2, 3, 5, 6, 2]
  const B = [a, a, [2, 3, 3, 2, 1, 2, 1, 1], [2, 2, 1, 1, 1, 2, 4, 4]]

  test.each([
    [[4, 2], [2, 3], 0.868243],
    [[4, 2], [1, 1.5], 0.868243],
    [[1, 1, 0], [1, 0, 1], 0.5],
    [[2, 1, 0, 2, 0, 1, 1, 1], [2, 1, 1, 1, 1, 0, 1, 1], 0.821584],
    [[1, 2, 3, 4, 5], [6, 7, 7, 9, 10], 0.964866],
    [a, [1, 2, 1, 4, 6, 5, 5, 2], 0.938194],
  ])('%j and %j', (one, other, expected) => expect(rounded([cosine(one, other)])).toEqual([expected]))

  test('a vector and a matrix', () => expect(rounded(cosineToRows(a, B))).toEqual([1, 1, 0.683763, 0.859419]))

  test('row by row', () =>
    expect(rounded(cosineRowByRow(B, B.with(1, [2, 1, 1, 2, 1, 2, 3, 3])))).toEqual([1, 0.873698, 1, 1]))

  test('all pairs', () => {
    const pairs = cosineAllPairs({ values: counting(15), columns: 5 }, { values: counting(20), columns: 5 })
    expect(pairs.map((row) => row.length)).toEqual([4, 4, 4])
    expect(rounded(pairs[0])).toEqual([1, 0.914659, 0.878459, 0.86155])
  })

  test('a taste against one-hot genres', () => {
    const genres = counting(5).map((genre) => counting(5).map((i) => Number(i === genre)))
    expect(rounded(cosineToRows([0.5, 0, 0, 0.5, 0], genres))).toEqual(rounded([Math.SQRT1_2, 0, 0, Math.SQRT1_2, 0]))
  })
})

describe('edges', () => {
  test('a zero vector has the cosine 0, and the earlier of equal rows comes first', () => {
    expect([cosine([0, 0], [1, 2]), cosine([0], [0]), cosine([], [])]).toEqual([0, 0, 0])
    const matrix = new VectorMatrix([
      [-1, 0],
      [0, 0],
      [2, 0],
      [1, 0],
    ])
    expect(matrix.nearest([1, 0], 9).map(({ row, cosine }) => [row, cosine])).toEqual([
      [2, 1],
      [3, 1],
      [1, 0],
      [0, -1],
    ])
    expect(matrix.nearest([0, 0], 2).map(({ row }) => row)).toEqual([0, 1])
    expect(matrix.nearest([1, 0], 0)).toEqual([])
    expect(new VectorMatrix([]).nearest([1, 0], 3)).toEqual([])
  })

  test('magnitude does not matter, however extreme', () => {
    for (const scale of [1e-320, 1e-170, 1e170, 4e307]) {
      expect(cosine([4 * scale, 2 * scale], [2, 3])).toBeCloseTo(0.868243, 6)
      expect(new VectorMatrix([[4 * scale, 2 * scale]]).nearest([2, 3], 1)[0].cosine).toBeCloseTo(0.868243, 6)
    }
  })

  test.each([
    [() => cosine([1, 2], [1, 2, 3]), 'Vectors of 2 and 3 numbers'],
    [() => cosineToRows([1], [[1], [1, 2]]), 'Row 1 has 2 numbers'],
    [() => cosineRowByRow([[1]], [[1], [2]]), '1 rows cannot be paired with 2'],
    [() => cosineAllPairs({ values: [1, 2, 3], columns: 2 }), 'whole rows'],
    [() => cosine([Number.NaN, 1], [1, 1]), 'NaN or an infinity'],
    [() => new VectorMatrix([[1], [Number.POSITIVE_INFINITY]]), 'Row 1 holds NaN'],
    [() => new VectorMatrix([[1, 2]]).nearest([1], 1), 'Vectors of 1 and 2 numbers'],
    [() => nearest([1], [[1]], 1.5), 'n must be a whole number'],
  ])('refusal %#', (call, message) => {
    expect(call).toThrow(RangeError)
    expect(call).toThrow(message)
  })

  test('a matrix keeps its own copy', () => {
    const values = Float32Array.of(1, 0, 0, 1)
    const matrix = new VectorMatrix({ values, columns: 2 })
    values.fill(0)
    expect(matrix.nearest([0, 3], 1)).toEqual([{ row: 1, cosine: 1 }])
  })
})

test('many blocks of rows give what the plain formula gives', () => {
  const random = randomFrom(1)
  const [a, b] = [0, 1].map(() => counting(90).map(() => counting(1001).map(() => random() - 0.4)))
  const pairs = cosineAllPairs(a, b)
  const byRow = cosineRowByRow(a, b)
  for (const i of counting(90)) {
    expect(byRow[i]).toBeCloseTo(plainCosine(a[i], b[i]), 12)
    expect(pairs[i][89 - i]).toBeCloseTo(plainCosine(a[i], b[89 - i]), 12)
  }
  expect(new VectorMatrix(b).nearestEach(a, 2)).toEqual(a.map((query) => nearest(query, b, 2)))
})

test('stored norms give exactly the answers of recomputed ones, also among rows closer than a sketch can tell', () => {
  const shapes = fc.record({
    seed: fc.nat(),
    rows: fc.integer({ min: 1, max: 3000 }),
    columns: fc.integer({ min: 1, max: 130 }),
    queries: fc.integer({ min: 1, max: 6 }),
    n: fc.integer({ min: 1, max: 30 }),
    spread: fc.constantFrom(0, 1e-5, 1e-2, 100),
    sign: fc.constantFrom(1, -1),
    Type: fc.constantFrom(Float32Array, Float64Array),
  })
  const property = fc.property(shapes, ({ seed, rows, columns, queries, n, spread, sign, Type }) => {
    const random = randomFrom(seed)
    const centre = counting(columns).map(() => random() - 0.5)
    const near = (by) => Type.from(centre, (value) => value + by * (random() - 0.5))
    const table = counting(rows).map(() => near(spread))
    const asked = counting(queries).map(() => near(0.5).map((value) => sign * value))
    const sorted = (query) =>
      Array.from(cosineToRows(query, table), (cosine, row) => ({ row, cosine })).sort((a, b) => b.cosine - a.cosine)
    const expected = asked.map((query) => sorted(query).slice(0, n))
    expect(new VectorMatrix(table).nearestEach(asked, n)).toEqual(expected)
    expect(nearest(asked[0], table, n)).toEqual(expected[0])
  })
  fc.assert(property, { seed: 1, numRuns: 60 })
})
