import { basename, resolve } from 'node:path'
import { DEFAULT_METHOD } from '../crowd/methods.js'
import { InputError, quote } from '../errors.js'
import { AUDIENCE_KEYS, type AudienceKey, type BaseKey, type Config } from './schema.js'

/** `Fields`, with the keys in `Set` always present. */
type With<Fields, Set extends keyof Fields> = Omit<Fields, Set> & Required<Pick<Fields, Set>>

export type FeatureSettings = NonNullable<Config['features']>[string]
export type ListSource = NonNullable<Config['exclude']>[number]

/** How to read the base. */
export type BaseOptions = With<Pick<Config, BaseKey>, 'base' | 'ignore' | 'features'>

export type AudiencePlan = With<
  Pick<Config, AudienceKey>,
  'n' | 'where' | 'exclude' | 'columns' | 'format' | 'to' | 'keep'
> & {
  name: string
  seed: ListSource
}

/** A whole run, validated, with absolute paths. Keys are as in the config. */
export type Plan = BaseOptions &
  With<Omit<Config, BaseKey | AudienceKey | 'seed' | 'audiences'>, 'out' | 'method' | 'engine'> & {
    audiences: AudiencePlan[]
  }

const ADDITIVE = ['where', 'exclude', 'ignore'] as const

/** Later layers beat earlier ones, except that every `where`, `exclude` and `ignore` applies. */
function merged(layers: Config[]): With<Config, (typeof ADDITIVE)[number]> {
  const set = layers.flatMap((layer) => Object.entries(layer).filter(([, value]) => value !== undefined))
  const added = ADDITIVE.map((key) => [key, layers.flatMap((layer): unknown[] => layer[key] ?? [])])
  return Object.fromEntries([...set, ...added])
}

/** `layers` go from the weakest to the strongest: configs, then the flags. */
export function baseOptionsOf(layers: Config[]): BaseOptions & Config {
  const { base, features = {}, ...rest } = merged(layers)
  if (!base) throw new InputError('No user table was given. Name it with --base, or `base` in the config.')
  if (rest.number_rows && rest.id) throw new InputError('--id and --number-rows contradict each other. Give only one.')
  return { ...rest, base, features }
}

function nameOfSeed({ file }: ListSource): string {
  return basename(file).replace(/(\.[a-z][a-z0-9]*)+$/i, '')
}

/** A name becomes a folder's. */
const USABLE_NAME = /^(?!\.)[^/\\\p{Cc}]{1,200}$/u

type NamedAudience = NonNullable<Config['audiences']>[number] & { name: string }

function audiencesOf({ seed = [], audiences = [] }: Config): NamedAudience[] {
  return [...seed.map((each) => ({ seed: each })), ...audiences].map((each) => ({
    name: nameOfSeed(each.seed),
    ...each,
  })) as NamedAudience[]
}

function planAudiences(layers: Config[]): AudiencePlan[] {
  const [flags, config] = [layers[layers.length - 1], merged(layers.slice(0, -1))]
  const [flagged, configured] = [audiencesOf(flags), audiencesOf(config)]
  const audiences = flagged.length ? flagged : configured
  if (!audiences.length)
    throw new InputError('No seed was given. Name it with --seed, or list `audiences` in the config.')
  const seen = new Set<string>()
  return audiences.map(({ name, seed, ...own }) => {
    if (!USABLE_NAME.test(name))
      throw new InputError(
        `${quote(name)} cannot name an audience's folder. Give the audience a plain \`name\` in the config.`,
      )
    if (seen.has(name.toLowerCase()))
      throw new InputError(
        `Two audiences are named ${quote(name)}. Rename a seed file, or give each a \`name\` in the config.`,
      )
    seen.add(name.toLowerCase())
    // A seed from the flags publishes to the folder of the config's audience of that name, so that one's filters hold.
    const { seed: _, ...namesake } = (flagged.length && configured.find((each) => each.name === name)) || { seed }
    const all = merged(flags.audiences ? [config, namesake, flags, own] : [config, namesake, own, flags])
    const { n, where, exclude, columns = [], format = 'csv', to = [], keep = 7 } = all
    if (!n) throw new InputError(`The audience ${quote(name)} has no size. Give --n, or \`n\` in the config.`)
    const optional = Object.fromEntries(AUDIENCE_KEYS.map((key) => [key, all[key]]))
    return { ...optional, name, seed, n, where, exclude, columns, format, to, keep }
  })
}

/** `layers` are as for `baseOptionsOf`. The default output folder is under `folder`. */
export function planOf(layers: Config[], folder: string): Plan {
  const { out = resolve(folder, 'out'), method = DEFAULT_METHOD, engine = 'local', ...options } = baseOptionsOf(layers)
  for (const key of [...AUDIENCE_KEYS, 'seed', '$schema'] as const) delete options[key]
  return { ...options, out, method, engine, audiences: planAudiences(layers) }
}
