import { dirname, join, relative } from 'node:path'
import type { Published } from '../src/deliver/deliver.js'
import type { ExpandResult } from '../src/expand.js'
import { countOf, formatCount } from '../src/wording.js'

function summaryOf({ name, folder, manifest }: Published, from: string): string {
  const { counts, seed, features, ignored, files } = manifest
  const latest = join(dirname(folder), 'latest')
  const nearby = relative(from, latest)
  const found = formatCount(counts.seed_found)
  const left = Object.keys(ignored)
  const lines = {
    Seed:
      seed.way === 'list'
        ? `a list, matched on ${seed.matched_on}; ${found} of ${formatCount(counts.seed_rows)} found in the base`
        : `a tag table of ${countOf(counts.seed_rows, 'row')}; ${found} found in the base`,
    Features: `${countOf(Object.keys(features).length, 'column')}${left.length ? `; ${left.length} left out (see manifest.json)` : ''}`,
    Files: `${nearby.startsWith('..') ? latest : nearby}/ (${[...Object.keys(files), 'manifest.json'].join(', ')})`,
  }
  const title = `${name}: ${countOf(counts.audience, 'user')}, of ${formatCount(counts.eligible)} eligible`
  return [title, ...Object.entries(lines).map(([label, text]) => `  ${label.padEnd(9)} ${text}`)].join('\n')
}

/** Warnings and errors go to stderr, and the summary to stdout. Paths are shown as seen from the folder `from`. */
export function printResult(
  result: ExpandResult,
  { json, quiet }: { json?: boolean; quiet?: boolean },
  from: string,
): void {
  for (const audience of result.audiences) {
    const about = result.audiences.length > 1 ? ` (${audience.name})` : ''
    if (audience.status === 'failed') console.error(`Error${about}: ${audience.error}`)
    else {
      for (const { message } of audience.manifest.warnings) console.error(`Warning${about}: ${message}`)
      if (!json && !quiet) console.log(summaryOf(audience, from))
    }
  }
  if (json) console.log(JSON.stringify(result))
}
