/** A Thrift struct, by field number. A number is an i32, and a bigint an i64. Fields that are undefined are left out. */
export interface Struct {
  [field: number]: Value | undefined
}
type Value = number | bigint | string | Struct | Value[]

const TYPES = { number: 5, bigint: 6, string: 8, list: 9, object: 12 }
const typeOf = (value: Value): number => TYPES[Array.isArray(value) ? 'list' : (typeof value as keyof typeof TYPES)]

export function pushVarint(out: number[], value: number): void {
  let rest = value
  for (; rest > 127; rest = Math.floor(rest / 128)) out.push((rest % 128) + 128)
  out.push(rest)
}

function push(out: number[], value: Value): void {
  if (typeof value === 'string') {
    pushVarint(out, Buffer.byteLength(value))
    for (const byte of Buffer.from(value)) out.push(byte)
  } else if (typeof value !== 'object') pushVarint(out, 2 * Number(value))
  else if (Array.isArray(value)) {
    out.push(16 * Math.min(value.length, 15) + typeOf(value[0] ?? {}))
    if (value.length >= 15) pushVarint(out, value.length)
    for (const item of value) push(out, item)
  } else {
    let last = 0
    for (const [field, inner] of Object.entries(value)) {
      if (inner === undefined) continue
      out.push(16 * (Number(field) - last) + typeOf(inner))
      last = Number(field)
      push(out, inner)
    }
    out.push(0)
  }
}

/** In Thrift's compact protocol. Integers are not negative, and field numbers rise by at most 15. */
export function thrift(struct: Struct): Buffer {
  const out: number[] = []
  push(out, struct)
  return Buffer.from(out)
}
