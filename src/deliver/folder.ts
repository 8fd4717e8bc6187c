import { createHash, randomBytes } from 'node:crypto'
import { closeSync, mkdirSync, openSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import pLimit from 'p-limit'

export interface FileRecord {
  sha256: string
  bytes: number
  /** Without the header; null for a file that is not a table. */
  rows: number | null
}

const FLUSHES_AT_ONCE = 8

async function flush(path: string): Promise<void> {
  const handle = await open(path, 'r')
  await handle.sync().finally(() => handle.close())
}

/** A run's folder while it is written. Nothing of it can be seen through `latest` until it is whole. */
export class RunFolder {
  /** By path within the folder. */
  readonly files: Record<string, FileRecord> = {}
  /** Where it will be once published. */
  readonly path: string
  private readonly home: string
  private readonly name: string
  private readonly staging: string

  /** `home` is the audience's folder. */
  constructor(home: string) {
    this.home = home
    this.name = `${new Date().toISOString().replace(/:|\.\d+/g, '')}-${randomBytes(3).toString('hex')}`
    this.path = join(home, this.name)
    this.staging = join(home, `.writing-${this.name}`)
    mkdirSync(this.staging, { recursive: true, mode: 0o750 })
  }

  write(name: string, chunks: Iterable<Uint8Array | string>, rows: number | null = null): void {
    const path = join(this.staging, name)
    mkdirSync(dirname(path), { recursive: true, mode: 0o750 })
    const descriptor = openSync(path, 'wx', 0o640)
    const hash = createHash('sha256')
    let bytes = 0
    try {
      for (const chunk of chunks) {
        writeFileSync(descriptor, chunk)
        hash.update(chunk)
        bytes += Buffer.byteLength(chunk)
      }
    } finally {
      closeSync(descriptor)
    }
    this.files[name] = { sha256: hash.digest('hex'), bytes, rows }
  }

  /** Flushes every file to disk, and only then moves `latest`. */
  async publish(): Promise<void> {
    const paths = Object.keys(this.files).map((name) => join(this.staging, name))
    await pLimit(FLUSHES_AT_ONCE).map(new Set([...paths, ...paths.map(dirname)]), flush)
    renameSync(this.staging, this.path)
    symlinkSync(this.name, this.staging)
    renameSync(this.staging, join(this.home, 'latest'))
    await flush(this.home)
  }

  discard(): void {
    rmSync(this.staging, { recursive: true, force: true })
  }
}
