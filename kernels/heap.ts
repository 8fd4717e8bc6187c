/** Allocates `bytes`, or resizes the block at `at` and keeps its contents. */
export function resize(at: usize, bytes: usize): usize {
  return at ? heap.realloc(at, bytes) : heap.alloc(bytes)
}

export function release(at: usize): void {
  heap.free(at)
}
