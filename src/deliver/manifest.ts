import type { Audience } from '../audience/audience.js'
import type { Quality } from '../crowd/fit.js'
import type { Run, Warning } from '../run.js'
import type { InputFile } from '../table/table.js'
import { VERSION } from '../version.js'
import { countOf, formatCount } from '../wording.js'
import type { FileRecord } from './folder.js'

export const MANIFEST_FORMAT_VERSION = 1

export interface InputRecord {
  role: 'base' | 'seed' | 'exclude'
  path: string
  bytes: number
  modified: string
}

/** What ran and what came of it. docs/output.md describes each field. */
export interface Manifest {
  format_version: typeof MANIFEST_FORMAT_VERSION
  version: string
  audience: string
  created: string
  id_column: string
  options: Record<string, unknown>
  inputs: InputRecord[]
  files: Record<string, FileRecord>
  timings: Record<string, number>
  warnings: Warning[]
  features: Record<string, string>
  ignored: Record<string, string>
  seed: { way: 'list' | 'tag table'; matched_on: string | null }
  counts: Record<
    'base_rows' | 'without_id' | 'seed_rows' | 'seed_found' | 'filtered' | 'excluded' | 'eligible' | 'audience',
    number
  >
  quality: (Quality & { lift_at_size: number | null }) | null
}

function inputRecords(role: InputRecord['role'], files: InputFile[]): InputRecord[] {
  return files.map(({ path, bytes, modifiedMs }) => ({
    role,
    path,
    bytes,
    modified: new Date(modifiedMs).toISOString(),
  }))
}

function sizeWarnings({ plan, selection, study }: Audience): Warning[] {
  const warnings: Warning[] = []
  const [wanted, chosen] = [selection.tierEnds.at(-1) ?? 0, selection.ranking.rows.length]
  if (chosen < wanted) {
    const cause = plan.min_score === undefined ? 'no more are eligible' : `no more score ${plan.min_score} or above`
    warnings.push({
      code: 'short_audience',
      message: `The audience has ${countOf(chosen, 'user')}, not ${formatCount(wanted)}: ${cause}.`,
    })
  }
  const { rowsWithoutId } = study.gathered
  if (rowsWithoutId)
    warnings.push({
      code: 'rows_without_id',
      message: `Left out for having no id: ${countOf(rowsWithoutId, 'row')} of the base.`,
    })
  return warnings
}

export function manifestOf(audience: Audience, run: Run): Manifest {
  const { study, plan, seed, crowd, selection } = audience
  const { audiences: _, ...runOptions } = study.plan
  const { filtered, excluded, eligible, ranking } = selection
  const { baseRows, rowsWithoutId } = study.gathered
  const used = study.inference.features.filter(({ column }) => !crowd.ignored.has(column))
  return {
    format_version: MANIFEST_FORMAT_VERSION,
    version: VERSION,
    audience: plan.name,
    created: new Date().toISOString(),
    id_column: study.engine.id,
    options: { ...runOptions, ...plan },
    inputs: [...inputRecords('base', study.engine.base.inputs), ...inputRecords('seed', audience.seedInputs)],
    files: {},
    timings: { ...run.timings },
    warnings: [...run.warnings, ...seed.warnings, ...crowd.warnings, ...sizeWarnings(audience)],
    features: Object.fromEntries(used.map(({ column, kind }) => [column, kind])),
    ignored: Object.fromEntries([...study.inference.ignored, ...crowd.ignored]),
    seed: { way: seed.way, matched_on: seed.matchedOn ?? null },
    counts: {
      base_rows: baseRows,
      without_id: rowsWithoutId,
      seed_rows: seed.listed,
      seed_found: seed.found,
      filtered,
      excluded,
      eligible,
      audience: ranking.rows.length,
    },
    quality: crowd.quality && { ...crowd.quality, lift_at_size: crowd.liftAt(ranking.rows.length / eligible) },
  }
}
