// Trees without branches. Each row has a 16-bit mask for each tree, with a bit for each leaf from the "no" side to the
// "yes" side. A value clears the leaves that it rules out, and the user's leaf is the first that is left.

function andInto(masks: usize, stride: u32, from: usize): void {
  for (let i: u32 = 0; i < stride; i += 32) {
    v128.store(masks + i, v128.and(v128.load(masks + i), v128.load(from + i)))
    v128.store(masks + i, v128.and(v128.load(masks + i, 16), v128.load(from + i, 16)), 16)
  }
}

/** Narrows each row's masks by the table row that its cell names. `stride` is a multiple of 32. */
export function narrowRows(masks: usize, stride: u32, cells: usize, rows: u32, table: usize): void {
  for (const end = cells + (rows << 2); cells < end; cells += 4, masks += stride) {
    andInto(masks, stride, table + load<u32>(cells) * stride)
  }
}

/** The same for each tag of a list. Keys from `other` up share that row. */
export function narrowLists(
  masks: usize,
  stride: u32,
  keys: usize,
  offsets: usize,
  rows: u32,
  table: usize,
  other: u32,
): void {
  for (let row: u32 = 0; row < rows; row++, masks += stride) {
    const end = load<u32>(offsets + (row << 2), 4)
    for (let i = load<u32>(offsets + (row << 2)); i < end; i++) {
      andInto(masks, stride, table + min(load<u32>(keys + (i << 2)), other) * stride)
    }
  }
}

function leafValue(leaves: usize, tree: u32, masks: u64): f64 {
  return load<f64>(leaves + (tree << 7) + ((<u32>ctz(masks >> (tree << 4))) << 3))
}

/** Adds each row's leaves to its fit. `leaves` has 16 values for each tree, and `trees` is a multiple of 4. */
export function addLeaves(masks: usize, stride: u32, rows: u32, trees: u32, leaves: usize, fits: usize): void {
  for (const end = fits + (rows << 3); fits < end; fits += 8, masks += stride) {
    let sum: f64 = 0
    for (let tree: u32 = 0; tree < trees; tree += 4) {
      const four = load<u64>(masks + (tree << 1))
      const at = leaves + (tree << 7)
      sum += leafValue(at, 0, four) + leafValue(at, 1, four) + (leafValue(at, 2, four) + leafValue(at, 3, four))
    }
    store<f64>(fits, load<f64>(fits) + sum)
  }
}
