import { readFileSync } from 'node:fs'
import type { AudiencePlan } from '../config/plan.js'
import type { Run } from '../run.js'
import { csvChunks } from './csv.js'
import type { Sheet } from './sheet.js'

/** The bytes of a sheet in each `--format`. */
export const FORMATS: Record<AudiencePlan['format'], (sheet: Sheet, run: Run) => Promise<Iterable<Uint8Array>>> = {
  csv: async (sheet) => csvChunks(sheet),
  async arrow(sheet) {
    const [{ arrowTable }, { tableToIPC }] = await Promise.all([import('./arrow.js'), import('apache-arrow')])
    return [tableToIPC(arrowTable(sheet), 'file')]
  },
  async parquet(sheet, run) {
    const path = run.temporaryPath('sheet.parquet')
    await (await import('./parquet.js')).writeParquet(sheet, path, run)
    return [readFileSync(path)]
  },
}
