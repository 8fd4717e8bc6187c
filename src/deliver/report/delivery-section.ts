import { formatCount } from '../../wording.js'
import type { Manifest } from '../manifest.js'
import { type Content, type Html, html } from './html.js'
import { barCell, plainTable, section } from './tables.js'
import { clip } from './values.js'

const MOST_REASONS = 20
const MOST_COLUMNS_PER_REASON = 12

function funnel({ counts }: Manifest): Html {
  const stage = (name: string, users: number): Html =>
    html`<tr class="stage"><th scope="row">${name}</th>${barCell(formatCount(users), users / counts.base_rows)}</tr>`
  const loss = (name: string, users: number): Content =>
    users > 0 && html`<tr><th scope="row">${name}</th><td>−${formatCount(users)}</td></tr>`
  const seeds = counts.base_rows - counts.without_id - counts.filtered - counts.excluded - counts.eligible
  const rows = [
    stage('Base', counts.base_rows),
    loss('without an id', counts.without_id),
    loss('filtered out', counts.filtered),
    loss('on an exclusion list', counts.excluded),
    loss('in the seed', seeds),
    stage('Eligible', counts.eligible),
    loss('not chosen', counts.eligible - counts.audience),
    stage('Delivered', counts.audience),
  ]
  return html`<table class="funnel"><thead><tr><th>From base to audience</th><th>Users</th></tr></thead><tbody>${rows}</tbody></table>`
}

function leftOut({ ignored }: Manifest): Content {
  const byReason = new Map<string, string[]>()
  for (const [column, reason] of Object.entries(ignored))
    byReason.get(reason)?.push(column) ?? byReason.set(reason, [column])
  const rows = [...byReason].slice(0, MOST_REASONS).map(([reason, columns]) => {
    const more = columns.length - MOST_COLUMNS_PER_REASON
    const names = columns.slice(0, MOST_COLUMNS_PER_REASON).map((column) => clip(column))
    return [`${names.join(', ')}${more > 0 ? ` and ${formatCount(more)} more` : ''}`, clip(reason, 300)]
  })
  if (byReason.size > MOST_REASONS) rows.push(['…', 'manifest.json lists the rest'])
  return rows.length > 0 && plainTable('words', ['Left out of the score', 'Why'], rows)
}

export function deliverySection(manifest: Manifest): Html {
  return section('What was delivered?', '', html`<div class="pair">${funnel(manifest)}${leftOut(manifest)}</div>`)
}
