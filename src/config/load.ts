import { readFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { InputError, messageOf } from '../errors.js'
import { type Config, configSchema } from './schema.js'

/** Paths that are not on this machine's disks: a Spark table, or a URL such as s3a://. */
const NOT_LOCAL = /^(table:|[a-z][\w+.-]+:\/\/)/i

function withPathsFrom(folder: string, config: Config): Config {
  const path = (given: string): string => (NOT_LOCAL.test(given) ? given : resolve(folder, given))
  const list = <List extends { file: string }>(each: List): List => ({ ...each, file: path(each.file) })
  return {
    ...config,
    base: config.base && path(config.base),
    out: config.out && path(config.out),
    seed: config.seed?.map(list),
    exclude: config.exclude?.map(list),
    spark: config.spark && { ...config.spark, staging: config.spark.staging && path(config.spark.staging) },
    audiences: config.audiences?.map((each) => ({ ...each, seed: list(each.seed), exclude: each.exclude?.map(list) })),
  }
}

/** Checks options, and lists all their problems at once. `nameOf` says how the user spelled a key. */
export function checkedConfig(
  given: unknown,
  folder: string,
  source: string,
  nameOf = (key: string): string => key,
): Config {
  const { data, error } = configSchema.safeParse(given)
  if (data) return withPathsFrom(folder, data)
  const problems = error.issues.map(
    ({ path, message }) => `\n  ${path.length ? `${nameOf(path.join('.'))}: ` : ''}${message}`,
  )
  throw new InputError(`${source} cannot be used:${problems.join('')}`)
}

export async function readConfig(path: string): Promise<Config> {
  const { parseDocument, visit } = await import('yaml')
  let given: unknown
  try {
    const document = parseDocument(readFileSync(path, 'utf8'))
    if (document.errors.length) throw document.errors[0]
    visit(document, {
      // YAML would make 42 of the code 0042.
      Scalar(_, node) {
        if (typeof node.value === 'number' && String(node.value) !== node.source) node.value = node.source
      },
    })
    given = document.toJS() ?? {}
  } catch (error) {
    throw new InputError(`The config ${path} cannot be read: ${messageOf(error)}`)
  }
  return checkedConfig(given, dirname(path), `The config ${path}`)
}
