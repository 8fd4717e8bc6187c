// A sketch is a vector scaled to a fixed length and rounded to int16, whose products take a quarter of float64's time.
// Sketches lie in panels of several vectors: the first two numbers of each, then the next two of each, and so on.
// One instruction then serves four rows, and no sum runs across lanes.

/** Sketches `count` rows into panels of `panel` vectors. The caller has cleared `out`. */
export function sketch(rows: usize, squares: usize, count: u32, length: u32, scale: f64, panel: u32, out: usize): void {
  const pairs = (length + 1) >> 1
  for (let row: u32 = 0; row < count; row++) {
    const square = load<f64>(squares + (row << 3))
    const factor = square > 0 ? scale / Math.sqrt(square) : 0
    const first = out + (((row / panel) * panel * pairs + (row % panel)) << 2)
    for (let i: u32 = 0; i < length; i++, rows += 8)
      store<i16>(first + (((i >> 1) * panel) << 2) + ((i & 1) << 1), <i16>nearest(load<f64>(rows) * factor))
  }
}

/** Writes (query, row) for those of a panel's eight products that reach the query's floor. */
function noteReaching(low: v128, high: v128, floors: usize, query: u32, firstRow: u32, out: usize): usize {
  const floor = v128.load32_splat(floors + (query << 2))
  let reaching = i32x4.bitmask(i32x4.ge_s(low, floor)) | (i32x4.bitmask(i32x4.ge_s(high, floor)) << 4)
  for (; reaching; reaching &= reaching - 1, out += 8) {
    store<u32>(out, query)
    store<u32>(out, firstRow + ctz(reaching), 4)
  }
  return out
}

function addProducts(sums: v128, rows: v128, query: v128): v128 {
  return i32x4.add(sums, i32x4.dot_i16x8_s(rows, query))
}

/** Finds the rows, in panels of eight, whose product with one query reaches its floor. Returns the end of `out`. */
export function siftForOne(rows: usize, count: u32, pairs: u32, query: usize, floors: usize, out: usize): usize {
  for (let row: u32 = 0; row < count; row += 8) {
    let low = i32x4.splat(0)
    let high = low
    for (let at = query, end = query + (pairs << 2); at < end; at += 4, rows += 32) {
      const pair = v128.load32_splat(at)
      low = addProducts(low, v128.load(rows), pair)
      high = addProducts(high, v128.load(rows, 16), pair)
    }
    out = noteReaching(low, high, floors, 0, row, out)
  }
  return out
}

/** The same for a panel of four queries, whose 32 sums stay in registers. */
export function siftForFour(rows: usize, count: u32, pairs: u32, queries: usize, floors: usize, out: usize): usize {
  for (let row: u32 = 0; row < count; row += 8) {
    let low0 = i32x4.splat(0)
    let low1 = low0
    let low2 = low0
    let low3 = low0
    let high0 = low0
    let high1 = low0
    let high2 = low0
    let high3 = low0
    let at = queries
    const end = queries + (pairs << 4)
    do {
      const low = v128.load(rows)
      const high = v128.load(rows, 16)
      let pair = v128.load32_splat(at)
      low0 = addProducts(low0, low, pair)
      high0 = addProducts(high0, high, pair)
      pair = v128.load32_splat(at, 4)
      low1 = addProducts(low1, low, pair)
      high1 = addProducts(high1, high, pair)
      pair = v128.load32_splat(at, 8)
      low2 = addProducts(low2, low, pair)
      high2 = addProducts(high2, high, pair)
      pair = v128.load32_splat(at, 12)
      low3 = addProducts(low3, low, pair)
      high3 = addProducts(high3, high, pair)
      at += 16
      rows += 32
    } while (at < end)
    out = noteReaching(low0, high0, floors, 0, row, out)
    out = noteReaching(low1, high1, floors, 1, row, out)
    out = noteReaching(low2, high2, floors, 2, row, out)
    out = noteReaching(low3, high3, floors, 3, row, out)
  }
  return out
}
