// Products of a sparse matrix and a dense one. A sparse row holds the items from starts[row] up to ends[row], each a
// 32-bit index and a float64 value. A dense row has `lanes` float64, a multiple of 8.
import { addPair } from './pairs'

/** out[row] = Σ value × dense[index]. */
export function sparseTimes(
  starts: usize,
  ends: usize,
  rows: u32,
  indices: usize,
  values: usize,
  dense: usize,
  lanes: u32,
  out: usize,
): void {
  const stride = lanes << 3
  for (let row: u32 = 0; row < rows; row++) {
    const start = load<u32>(starts + (row << 2))
    const end = load<u32>(ends + (row << 2))
    for (let lane = dense; lane < dense + stride; lane += 64, out += 64) {
      let a = f64x2.splat(0)
      let b = a
      let c = a
      let d = a
      for (let i = start; i < end; i++) {
        const from = lane + load<u32>(indices + (i << 2)) * stride
        const value = v128.load64_splat(values + (i << 3))
        a = f64x2.add(a, f64x2.mul(value, v128.load(from)))
        b = f64x2.add(b, f64x2.mul(value, v128.load(from, 16)))
        c = f64x2.add(c, f64x2.mul(value, v128.load(from, 32)))
        d = f64x2.add(d, f64x2.mul(value, v128.load(from, 48)))
      }
      v128.store(out, a)
      v128.store(out, b, 16)
      v128.store(out, c, 32)
      v128.store(out, d, 48)
    }
  }
}

/** out[index] += value × dense[row]. */
export function sparseTransposedTimes(
  starts: usize,
  ends: usize,
  rows: u32,
  indices: usize,
  values: usize,
  dense: usize,
  lanes: u32,
  out: usize,
): void {
  const stride = lanes << 3
  for (let row: u32 = 0; row < rows; row++) {
    const start = load<u32>(starts + (row << 2))
    const end = load<u32>(ends + (row << 2))
    for (let lane = out; lane < out + stride; lane += 64, dense += 64) {
      const a = v128.load(dense)
      const b = v128.load(dense, 16)
      const c = v128.load(dense, 32)
      const d = v128.load(dense, 48)
      for (let i = start; i < end; i++) {
        const to = lane + load<u32>(indices + (i << 2)) * stride
        const value = v128.load64_splat(values + (i << 3))
        addPair(to, f64x2.mul(value, a))
        addPair(to + 16, f64x2.mul(value, b))
        addPair(to + 32, f64x2.mul(value, c))
        addPair(to + 48, f64x2.mul(value, d))
      }
    }
  }
}
