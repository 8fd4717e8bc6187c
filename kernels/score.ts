// Each row has `stride` bytes of float64 sums: its squared norm, then one dot product for each crowd vector.
// A column adds its part to them, two lanes at a time. Tables have rows of the same layout.
import { addPair } from './pairs'

function sumOfFour(a: v128, b: v128, c: v128, d: v128): v128 {
  return f64x2.add(f64x2.add(a, b), f64x2.add(c, d))
}

/** Adds four columns. `slots` has the address of each one's cells, and of the table whose rows they name. */
export function addRows(sums: usize, stride: u32, rows: u32, slots: usize): void {
  const cellsA = load<u32>(slots)
  const cellsB = load<u32>(slots, 8)
  const cellsC = load<u32>(slots, 16)
  const cellsD = load<u32>(slots, 24)
  for (let i: u32 = 0; i < rows << 2; i += 4) {
    let a = load<u32>(slots, 4) + load<u32>(cellsA + i) * stride
    let b = load<u32>(slots, 12) + load<u32>(cellsB + i) * stride
    let c = load<u32>(slots, 20) + load<u32>(cellsC + i) * stride
    let d = load<u32>(slots, 28) + load<u32>(cellsD + i) * stride
    const end = sums + stride
    for (; sums + 48 < end; sums += 64, a += 64, b += 64, c += 64, d += 64) {
      v128.store(sums, f64x2.add(v128.load(sums), sumOfFour(v128.load(a), v128.load(b), v128.load(c), v128.load(d))))
      v128.store(
        sums,
        f64x2.add(
          v128.load(sums, 16),
          sumOfFour(v128.load(a, 16), v128.load(b, 16), v128.load(c, 16), v128.load(d, 16)),
        ),
        16,
      )
      v128.store(
        sums,
        f64x2.add(
          v128.load(sums, 32),
          sumOfFour(v128.load(a, 32), v128.load(b, 32), v128.load(c, 32), v128.load(d, 32)),
        ),
        32,
      )
      v128.store(
        sums,
        f64x2.add(
          v128.load(sums, 48),
          sumOfFour(v128.load(a, 48), v128.load(b, 48), v128.load(c, 48), v128.load(d, 48)),
        ),
        48,
      )
    }
    for (; sums < end; sums += 16, a += 16, b += 16, c += 16, d += 16) {
      addPair(sums, sumOfFour(v128.load(a), v128.load(b), v128.load(c), v128.load(d)))
    }
  }
}

/** (x - mean) × scale, and 0 where x is missing. */
function standardised(values: v128, mean: v128, scale: v128): v128 {
  return v128.and(f64x2.mul(f64x2.sub(values, mean), scale), f64x2.eq(values, values))
}

function standardisedPair(values: usize, table: usize): v128 {
  return standardised(v128.load(values), v128.load64_splat(table), v128.load64_splat(table, 8))
}

function sumOfProducts(a: v128, b: v128, c: v128, d: v128, byA: v128, byB: v128, byC: v128, byD: v128): v128 {
  return sumOfFour(f64x2.mul(a, byA), f64x2.mul(b, byB), f64x2.mul(c, byC), f64x2.mul(d, byD))
}

/** `lane` and `next` each hold one lane of two rows. */
function addToTwoRows(sums: usize, stride: u32, lane: v128, next: v128): void {
  addPair(sums, v128.shuffle<f64>(lane, next, 0, 2))
  addPair(sums + stride, v128.shuffle<f64>(lane, next, 1, 3))
}

/**
 * Adds four columns of numbers, two rows at a time. `slots` has the address of each one's values, and of its table:
 * a mean, a scale, and a row of lanes. A standardised number adds its square, and its product with each other lane.
 */
export function addNumbers(sums: usize, stride: u32, rows: u32, slots: usize): void {
  const tableA = load<u32>(slots, 4)
  const tableB = load<u32>(slots, 12)
  const tableC = load<u32>(slots, 20)
  const tableD = load<u32>(slots, 28)
  for (let i: u32 = 0; i < rows << 3; i += 16, sums += stride << 1) {
    const a = standardisedPair(load<u32>(slots) + i, tableA)
    const b = standardisedPair(load<u32>(slots, 8) + i, tableB)
    const c = standardisedPair(load<u32>(slots, 16) + i, tableC)
    const d = standardisedPair(load<u32>(slots, 24) + i, tableD)
    let even = sumOfProducts(a, b, c, d, a, b, c, d)
    for (let lane: u32 = 0; lane < stride; lane += 16) {
      const odd = sumOfProducts(
        a,
        b,
        c,
        d,
        v128.load64_splat(tableA + lane, 24),
        v128.load64_splat(tableB + lane, 24),
        v128.load64_splat(tableC + lane, 24),
        v128.load64_splat(tableD + lane, 24),
      )
      addToTwoRows(sums + lane, stride, even, odd)
      if (lane + 16 === stride) break
      even = sumOfProducts(
        a,
        b,
        c,
        d,
        v128.load64_splat(tableA + lane, 32),
        v128.load64_splat(tableB + lane, 32),
        v128.load64_splat(tableC + lane, 32),
        v128.load64_splat(tableD + lane, 32),
      )
    }
  }
}

export function dotProduct(a: usize, b: usize, length: u32): f64 {
  const bytes = length << 3
  let even = f64x2.splat(0)
  let odd = even
  let i: u32 = 0
  for (; i + 32 <= bytes; i += 32) {
    even = f64x2.add(even, f64x2.mul(v128.load(a + i), v128.load(b + i)))
    odd = f64x2.add(odd, f64x2.mul(v128.load(a + i, 16), v128.load(b + i, 16)))
  }
  even = f64x2.add(even, odd)
  let sum = f64x2.extract_lane(even, 0) + f64x2.extract_lane(even, 1)
  for (; i < bytes; i += 8) sum += load<f64>(a + i) * load<f64>(b + i)
  return sum
}

/**
 * Adds each row's standardised vector. `table` holds `length` means, as many scales, and then the crowd vectors.
 * Returns the first row that has neither `length` values nor none, or -1.
 */
export function addVectors(
  sums: usize,
  stride: u32,
  values: usize,
  offsets: usize,
  rows: u32,
  length: u32,
  table: usize,
  crowds: u32,
  scratch: usize,
): i32 {
  const bytes = length << 3
  for (let row: u32 = 0; row < rows; row++, sums += stride) {
    const start = load<u32>(offsets + (row << 2))
    const count = load<u32>(offsets + (row << 2), 4) - start
    const at = values + (start << 3)
    if (count !== length) {
      if (count === 0 || (count === 1 && isNaN(load<f64>(at)))) continue
      return row
    }
    for (let i: u32 = 0; i < bytes; i += 16) {
      const pair = standardised(v128.load(at + i), v128.load(table + i), v128.load(table + bytes + i))
      v128.store(scratch + i, pair)
    }
    for (let lane: u32 = 0; lane <= crowds; lane++) {
      const other = lane ? table + (lane + 1) * bytes : scratch
      store<f64>(sums + (lane << 3), load<f64>(sums + (lane << 3)) + dotProduct(scratch, other, length))
    }
  }
  return -1
}

/** Writes 1 / √(squared norm + damping) for each row, and NaN for a zero vector. */
export function inverseNorms(sums: usize, stride: u32, rows: u32, damping: f64, out: usize): void {
  const one = f64x2.splat(1)
  for (const end = out + (rows << 3); out < end; out += 16, sums += stride << 1) {
    const squares = f64x2.add(v128.load64_lane(sums + stride, v128.load64_zero(sums), 1), f64x2.splat(damping))
    v128.store(out, v128.or(f64x2.div(one, f64x2.sqrt(squares)), f64x2.le(squares, f64x2.splat(0))))
  }
}

/** Raises each row's fit to slope × dot × factor + intercept where that is greater. NaN never is. */
export function raiseFits(
  dots: usize,
  stride: u32,
  rows: u32,
  factors: usize,
  slope: f64,
  intercept: f64,
  fits: usize,
): void {
  const slopes = f64x2.splat(slope)
  const intercepts = f64x2.splat(intercept)
  for (let i: u32 = 0; i < rows << 3; i += 16, dots += stride << 1) {
    const cosines = f64x2.mul(v128.load64_lane(dots + stride, v128.load64_zero(dots), 1), v128.load(factors + i))
    v128.store(fits + i, f64x2.pmax(v128.load(fits + i), f64x2.add(f64x2.mul(cosines, slopes), intercepts)))
  }
}

/** Writes the product of two neighbouring dot products of each row. */
export function products(dots: usize, stride: u32, rows: u32, fits: usize): void {
  for (const end = fits + (rows << 3); fits < end; fits += 8, dots += stride)
    store<f64>(fits, load<f64>(dots) * load<f64>(dots, 8))
}

/** Writes the positions of the values that reach `floor`, and returns how many there are. */
export function reaching(values: usize, count: u32, floor: f64, out: usize): u32 {
  const floors = f64x2.splat(floor)
  let found: u32 = 0
  for (let i: u32 = 0; i < count; i += 8, values += 64) {
    const low = i16x8.narrow_i32x4_s(f64x2.ge(v128.load(values), floors), f64x2.ge(v128.load(values, 16), floors))
    const high = i16x8.narrow_i32x4_s(f64x2.ge(v128.load(values, 32), floors), f64x2.ge(v128.load(values, 48), floors))
    let bits = i16x8.bitmask(i8x16.narrow_i16x8_s(low, high)) & ((1 << min<u32>(count - i, 8)) - 1)
    // The first is written whether or not there is one, which leaves a branch that is seldom taken.
    do {
      store<u32>(out + (found << 2), i + ctz(bits))
      found += <u32>(bits !== 0)
      bits &= bits - 1
    } while (bits)
  }
  return found
}
