// The library's vector functions. Rows are float64, end to end.
import { dotProduct } from './score'

/** Divides a row by its largest number, so that its square neither overflows nor vanishes. */
function rescale(row: usize, length: u32): void {
  const end = row + (length << 3)
  let largest: f64 = 0
  for (let at = row; at < end; at += 8) largest = max(largest, abs(load<f64>(at)))
  if (largest > 0) for (let at = row; at < end; at += 8) store<f64>(at, load<f64>(at) / largest)
}

/** Writes each row's squared norm, rescaling extreme rows. Returns the first row with NaN or an infinity, or -1. */
export function squaredNorms(rows: usize, count: u32, length: u32, out: usize): i32 {
  for (let row: u32 = 0; row < count; row++, rows += length << 3) {
    let square = dotProduct(rows, rows, length)
    if (!(square > 1e-140 && square < 1e140)) {
      rescale(rows, length)
      square = dotProduct(rows, rows, length)
      if (isNaN(square)) return row
    }
    store<f64>(out + (row << 3), square)
  }
  return -1
}

/** `squares` is the product of the two squared norms. A zero vector's cosine is 0. */
export function cosineOf(a: usize, b: usize, length: u32, squares: f64): f64 {
  return squares > 0 ? min(max(dotProduct(a, b, length) / Math.sqrt(squares), -1), 1) : 0
}

/** Writes the cosine of each row of b with a row of a, which moves on by `step` rows each time. */
export function cosines(
  a: usize,
  aSquares: usize,
  step: u32,
  b: usize,
  bSquares: usize,
  count: u32,
  length: u32,
  out: usize,
): void {
  for (let i: u32 = 0; i < count << 3; i += 8) {
    const squares = load<f64>(aSquares + i * step) * load<f64>(bSquares + i)
    store<f64>(out + i, cosineOf(a + i * step * length, b + i * length, length, squares))
  }
}
