import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { InputError } from '../errors.js'
import type { InputFile } from './table.js'

export function inputFile(path: string): InputFile {
  const { size, mtimeMs } = statSync(path)
  return { path, bytes: size, modifiedMs: mtimeMs }
}

/** Spark and Hive keep their own notes in files whose names begin so. */
const BOOKKEEPING = /^[._]/

function filesUnder(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path]
  return readdirSync(path)
    .filter((name) => !BOOKKEEPING.test(name))
    .flatMap((name) => filesUnder(join(path, name)))
}

/** The data files of a file, a folder or a glob, in name order. `option` is how the user gave the path. */
export async function findFiles(path: string, option: string): Promise<InputFile[]> {
  const exists = statSync(path, { throwIfNoEntry: false })
  const matches = exists ? [path] : await (await import('tinyglobby')).glob(path, { absolute: true })
  const files = matches.flatMap(filesUnder).sort()
  if (!files.length)
    throw new InputError(`${path} ${exists ? 'holds no data files' : 'does not exist'}. Check ${option}.`)
  return files.map(inputFile)
}
