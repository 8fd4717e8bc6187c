/** Input past these is refused at once. docs/inputs.md states them for users. */
export const LIMITS = {
  rows: 2 ** 31 - 1,
  columns: 5_000,
  nestingDepth: 32,
  footerBytes: 256 << 20,
  pageBytes: 256 << 20,
  cellBytes: 1 << 20,
  listItems: 1 << 20,
  vectorLength: 16_384,
}
