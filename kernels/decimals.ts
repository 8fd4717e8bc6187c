// Reads numbers such as -12.5 from text. Amounts seldom repeat, so this is quicker than remembering each one.
import { entryLength, entryStart, indexAt } from './entries'

/** So many digits, and ten to their power, are exact as doubles. Their quotient is then the double nearest the number. */
const MOST_DIGITS: u32 = 15

/** NaN for anything but digits, with perhaps a minus before them and one `mark` among them. */
function plainNumber(start: usize, length: u32, mark: u32): f64 {
  const negative = load<u8>(start) === 45
  const end = start + length
  let digits: u32 = 0
  let whole: u64 = 0
  let divisor: u64 = 0
  for (let at = start + <usize>negative; at < end; at++) {
    const character = <u32>load<u8>(at)
    if (character - 48 < 10 && ++digits <= MOST_DIGITS) {
      whole = whole * 10 + (character - 48)
      divisor *= 10
    } else if (character === mark && !divisor) divisor = 1
    else return NaN
  }
  const size = <f64>(<i64>whole) / <f64>(<i64>max<u64>(divisor, 1))
  return digits ? (negative ? -size : size) : NaN
}

/**
 * Writes the numbers that text entries plainly spell, and NaN for missing ones. For each of the others it writes the
 * entry's index to `others` and its position to `places`, and returns how many they are.
 */
export function plainNumbers(
  entries: usize,
  indices: usize,
  count: u32,
  mark: u32,
  out: usize,
  others: usize,
  places: usize,
): u32 {
  let left: u32 = 0
  for (let i: u32 = 0; i < count; i++) {
    const index = indexAt(indices, i)
    const value = index < 0 ? NaN : plainNumber(entryStart(entries, 0, index), entryLength(entries, 0, index), mark)
    store<f64>(out + (i << 3), value)
    if (index >= 0 && isNaN(value)) {
      store<i32>(others + (left << 2), index)
      store<u32>(places + (left++ << 2), i)
    }
  }
  return left
}
