import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { InputError, isSystemError, LookalikeError, messageOf } from '../../errors.js'
import type { InputFile } from '../table.js'

/** An open input file, which must stay as it was when the run began. */
export class OpenFile {
  readonly file: InputFile
  private readonly descriptor: number

  constructor(file: InputFile) {
    this.file = file
    try {
      this.descriptor = openSync(file.path, 'r')
    } catch (error) {
      if (isSystemError(error) && error.code === 'ENOENT') throw this.changed()
      if (isSystemError(error) && error.code === 'EACCES') {
        throw new InputError(
          `${file.path} cannot be read: permission denied. Let the account that runs this job read it.`,
        )
      }
      throw error
    }
  }

  private changed(): InputError {
    return new InputError(`${this.file.path} changed while it was being read. Run again once it is completely written.`)
  }

  /** Fills `into` from `position`. */
  read(into: Uint8Array, position: number): Uint8Array {
    if (readSync(this.descriptor, into, 0, into.length, position) < into.length) throw new Error('it ends too early')
    return into
  }

  /** Closes the file. If it has changed, nothing read from it can be trusted, and that error replaces any other. */
  free(): void {
    const { size, mtimeMs } = fstatSync(this.descriptor)
    closeSync(this.descriptor)
    if (size !== this.file.bytes || mtimeMs !== this.file.modifiedMs) throw this.changed()
  }
}

/** Whatever goes wrong in decoding is the file's fault, unless it is already explained or comes from the system. */
export function asDamage(error: unknown, place: string): unknown {
  if (error instanceof LookalikeError || isSystemError(error)) return error
  return new InputError(
    `${place} cannot be read as Parquet: ${messageOf(error)}. It may be cut short or damaged; export or copy it again.`,
  )
}
