import { join } from 'node:path'
import type { Audience } from '../audience/audience.js'
import { GuardError, quote } from '../errors.js'
import type { Run } from '../run.js'
import { findColumn } from '../table/table.js'
import { RunFolder } from './folder.js'
import { FORMATS } from './formats.js'
import { type Manifest, manifestOf } from './manifest.js'
import type { Sheet } from './sheet.js'

export interface Published {
  status: 'published'
  name: string
  /** The run's own folder, to which `latest` beside it now points. */
  folder: string
  manifest: Manifest
}

export function audienceSheet({ study, selection }: Audience): Sheet {
  const { ids, scores } = selection.ranking
  const { id, base } = study.engine
  const integers = findColumn(base, id)?.type === 'integer'
  return {
    rows: scores.length,
    columns: [
      { name: id, type: 'id', ids, integers },
      { name: 'rank', type: 'integer', values: scores.map((_, i) => i + 1) },
      { name: 'score', type: 'millionths', values: scores },
    ],
  }
}

function checkLift({ plan, crowd }: Audience): void {
  if (plan.min_lift === undefined || (crowd.quality && crowd.quality.lift >= plan.min_lift)) return
  const found = crowd.quality
    ? `its estimated lift is ${crowd.quality.lift.toFixed(2)}`
    : 'its seed is too small to estimate a lift'
  throw new GuardError(
    `${quote(plan.name)} was not published: ${found}, and --min-lift is ${plan.min_lift}. Improve the seed, or lower --min-lift.`,
  )
}

/** Writes an audience's files, and publishes them whole or not at all. */
export async function deliver(audience: Audience, run: Run): Promise<Published> {
  const { plan, study, crowd } = audience
  checkLift(audience)
  const folder = new RunFolder(join(study.plan.out, plan.name))
  try {
    const manifest = manifestOf(audience, run)
    const sheet = audienceSheet(audience)
    folder.write(`audience.${plan.format}`, await FORMATS[plan.format](sheet, run), sheet.rows)
    folder.write('model.json', [JSON.stringify(crowd.model)])
    manifest.files = { ...folder.files }
    folder.write('manifest.json', [`${JSON.stringify(manifest, null, 2)}\n`])
    run.signal?.throwIfAborted()
    await folder.publish()
    return { status: 'published', name: plan.name, folder: folder.path, manifest }
  } finally {
    folder.discard()
  }
}
