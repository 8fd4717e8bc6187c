/** Adds two float64 to the two at `to`. */
export function addPair(to: usize, pair: v128): void {
  v128.store(to, f64x2.add(v128.load(to), pair))
}
