// Each row has `stride` bytes of float64 sums: its squared norm, then one dot product for each crowd vector.
// A column adds its part to them, two lanes at a time. Tables have rows of the same layout.
import { addPair } from './pairs'

/** Adds to each row's sums the table row that its cell names. */
export function addRows(sums: usize, stride: u32, cells: usize, rows: u32, table: usize): void {
  const end = cells + (rows << 2)
  if (stride === 16) {
    for (; cells + 16 <= end; cells += 16, sums += 64) {
      addPair(sums, v128.load(table + (load<u32>(cells) << 4)))
      addPair(sums + 16, v128.load(table + (load<u32>(cells, 4) << 4)))
      addPair(sums + 32, v128.load(table + (load<u32>(cells, 8) << 4)))
      addPair(sums + 48, v128.load(table + (load<u32>(cells, 12) << 4)))
    }
  }
  for (; cells < end; cells += 4, sums += stride) {
    const row = table + load<u32>(cells) * stride
    for (let lane: u32 = 0; lane < stride; lane += 16) addPair(sums + lane, v128.load(row + lane))
  }
}

/** (x - mean) × scale, and 0 where x is missing. */
function standardised(values: v128, mean: v128, scale: v128): v128 {
  return v128.and(f64x2.mul(f64x2.sub(values, mean), scale), f64x2.eq(values, values))
}

/** Adds each row's standardised number: its square to the norm, and its product with `dots` to the other lanes. */
export function addNumbers(
  sums: usize,
  stride: u32,
  values: usize,
  rows: u32,
  mean: f64,
  scale: f64,
  dots: usize,
): void {
  const means = f64x2.splat(mean)
  const scales = f64x2.splat(scale)
  const first = v128.load(dots)
  for (const end = values + (rows << 3); values < end; values += 8, sums += stride) {
    const z = standardised(v128.load64_splat(values), means, scales)
    addPair(sums, f64x2.mul(z, v128.shuffle<f64>(z, first, 0, 3)))
    for (let lane: u32 = 16; lane < stride; lane += 16) addPair(sums + lane, f64x2.mul(z, v128.load(dots + lane)))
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
  let found: u32 = 0
  for (let i: u32 = 0; i < count; i++) {
    store<u32>(out + (found << 2), i)
    found += <u32>(load<f64>(values + (i << 3)) >= floor)
  }
  return found
}
