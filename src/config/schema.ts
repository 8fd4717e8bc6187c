import * as z from 'zod'
import { METHODS } from '../crowd/methods.js'
import type { Feature } from '../features/feature.js'
import { KINDS } from '../features/kinds.js'

// Flags arrive as text and YAML guesses at types, so every field takes either and settles it here.
const scalar = z.union([z.string(), z.number()], { error: 'expected text or a number' })
const text = scalar.transform(String).pipe(z.string().min(1, 'is empty'))

/** A field that `read` parses. It gives undefined for anything that is not as `expected`. */
function parsed<Value>(expected: string, read: (text: string) => Value | undefined) {
  return scalar.transform((value, context) => {
    const result = read(String(value).trim())
    if (result === undefined)
      context.issues.push({
        code: 'custom',
        input: value,
        message: `expected ${expected}, not ${JSON.stringify(value)}`,
      })
    return result as Value
  })
}

function numberWhere(expected: string, holds: (value: number) => boolean) {
  return parsed(expected, (value) =>
    value && Number.isFinite(Number(value)) && holds(Number(value)) ? Number(value) : undefined,
  )
}

function oneOrMore<Item extends z.ZodType>(item: Item) {
  return z.preprocess(
    (value: z.input<Item> | z.input<Item>[]) => (Array.isArray(value) ? value : [value]),
    z.array(item),
  )
}

const count = numberWhere('a whole number above 0', (value) => Number.isInteger(value) && value > 0)
const commaList = oneOrMore(text).transform((values) =>
  values.flatMap((value) => value.split(',').map((each) => each.trim())),
)

/** A number of users, or a percentage of the eligible ones. */
export type Size = { users: number } | { percent: number }

function readSize(given: string): Size | undefined {
  const [, digits, unit] = /^(\d+(?:\.\d+)?|\.\d+)\s*([km%]?)$/i.exec(given.replaceAll('_', '')) ?? []
  if (unit === '%') return Number(digits) > 0 && Number(digits) <= 100 ? { percent: Number(digits) } : undefined
  const users = Number(`${digits}e${{ k: 3, m: 6 }[unit?.toLowerCase()] ?? 0}`)
  return Number.isInteger(users) && users > 0 ? { users } : undefined
}

function readSizes(given: string): Size[] | undefined {
  // No tier is "000", so in 100,000 the comma separates thousands.
  const sizes = (/^\d{1,3}(,\d{3})*,0\d\d(,\d{3})*$/.test(given) ? [given.replaceAll(',', '')] : given.split(',')).map(
    (each) => readSize(each.trim()),
  )
  return sizes.every((size) => size !== undefined) ? sizes : undefined
}

const SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 }

function readSeconds(given: string): number | undefined {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)\s*([smhdw])$/.exec(given) ?? []
  return unit ? Number(amount) * SECONDS[unit as keyof typeof SECONDS] : undefined
}

function readShare(given: string): number | undefined {
  const share = given.endsWith('%') ? Number(given.slice(0, -1)) / 100 : Number(given)
  return share > 0 && share < 1 ? share : undefined
}

const kind = z.enum([...(Object.keys(KINDS) as Feature['kind'][]), 'ignore'])
const featureSettings = z.strictObject({
  kind: kind.optional(),
  weight: numberWhere('a number of 0 or more', (value) => value >= 0).optional(),
  scale: z.enum(['standard', 'none']).optional(),
  missing: oneOrMore(scalar).optional(),
  separator: text.optional(),
  format: text.optional(),
  decimal: z.enum(['.', ',']).optional(),
  weighting: z.enum(['tfidf', 'tf']).optional(),
  boost: z
    .record(
      z.string(),
      numberWhere('a number of 0 or more', (value) => value >= 0),
    )
    .optional(),
})

/** Takes `value` as short for `{ [key]: value }`. */
function shorthand<Long extends z.ZodType>(key: string, long: Long) {
  return z.preprocess((value: string | z.input<Long>) => (typeof value === 'object' ? value : { [key]: value }), long)
}

const listFields = { file: text, match: z.record(z.string(), text).optional() }
const seed = shorthand('file', z.strictObject(listFields))
const exclusion = shorthand('file', z.strictObject({ ...listFields, optional: z.boolean().optional() }))
const CONTACT_FIELDS = [
  'email',
  'phone',
  'country',
  'first_name',
  'last_name',
  'zip',
  'city',
  'state',
  'idfa',
  'gaid',
  'imei',
  'oaid',
] as const

/** The keys that say how to read the base. */
const baseFields = {
  base: text,
  id: text,
  number_rows: z.boolean(),
  ignore: oneOrMore(text),
  features: z.record(z.string(), shorthand('kind', featureSettings)),
  long: commaList.pipe(z.array(z.string()).max(2, 'expected TAG or TAG,VALUE')),
  long_weight: text,
  encoding: text,
  contact: z.partialRecord(z.enum(CONTACT_FIELDS), text),
  threads: count,
}

const runFields = {
  out: text,
  method: z.enum(Object.keys(METHODS) as (keyof typeof METHODS)[]),
  disjoint: z.boolean(),
  engine: z.enum(['local', 'spark']),
  spark: z
    .strictObject({
      master: text,
      staging: text,
      settings: z.record(z.string(), z.union([scalar, z.boolean()]).transform(String)),
    })
    .partial(),
  spark_master: text,
  dry_run: z.boolean(),
  json: z.boolean(),
  quiet: z.boolean(),
}

/** The keys that each audience may set for itself. */
const audienceFields = {
  n: oneOrMore(parsed('a size such as 100000, 100k or 1%', readSizes)).transform((sizes) => sizes.flat()),
  where: oneOrMore(text),
  exclude: oneOrMore(exclusion),
  include_seed: z.boolean(),
  seed_weight: text,
  min_score: numberWhere('a score of 0 or more', (value) => value >= 0),
  min_lift: numberWhere('a lift above 0', (value) => value > 0),
  accept_changes: z.boolean(),
  max_age: parsed('a time such as 90m, 26h or 2d', readSeconds),
  control: parsed('a share such as 0.1 or 10%', readShare),
  control_salt: text,
  columns: commaList,
  format: z.enum(['csv', 'parquet', 'arrow']),
  to: commaList,
  region: text,
  keep: count,
}

const audience = z.strictObject(audienceFields).partial().extend({ name: text.optional(), seed })

/** A config file, the flags, or the options given to the API. */
export const configSchema = z
  .strictObject({
    $schema: z.string(),
    ...baseFields,
    ...runFields,
    ...audienceFields,
    seed: oneOrMore(seed),
    audiences: z.array(audience),
  })
  .partial()

export type ConfigInput = z.input<typeof configSchema>
export type Config = z.output<typeof configSchema>
export type BaseKey = keyof typeof baseFields
export type AudienceKey = keyof typeof audienceFields
export const AUDIENCE_KEYS = Object.keys(audienceFields) as AudienceKey[]
