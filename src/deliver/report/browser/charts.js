// Runs in report.html, and draws lift and recall by audience size from the points that size-section.ts leaves there.
import * as Plot from '@observablehq/plot'

const HEIGHT_PX = 250
const COLOURS = { curve: 'var(--audience)', chance: 'var(--muted)', mark: 'var(--ink)' }
const short = new Intl.NumberFormat('en', { notation: 'compact' })
const percent = new Intl.NumberFormat('en', { style: 'percent', maximumSignificantDigits: 2 })

const MEASURES = {
  lift: { chance: () => 1, format: (lift) => `${Number(lift.toFixed(lift < 9.95 ? 1 : 0))}×` },
  recall: { chance: ({ share }) => share, format: (recall) => percent.format(recall) },
}

function chart(points, measure, width) {
  const { chance, format } = MEASURES[measure]
  const marked = points.filter(({ mark }) => mark)
  const last = points.at(-1)
  const curve = { x: 'users', y: measure }
  const halo = { stroke: 'white', strokeWidth: 4 }
  // Tiers may lie close together, so only the first says what the numbers are.
  const nameOf = ({ mark }, i) => (i ? mark.replace('Tier ', '') : mark)
  return Plot.plot({
    width,
    height: HEIGHT_PX,
    marginTop: 28,
    marginRight: 44,
    marginBottom: 40,
    marginLeft: 44,
    style: { font: 'inherit', fontSize: '12px', overflow: 'visible' },
    ariaLabel: `${measure} by audience size`,
    x: {
      type: 'log',
      label: 'Users in the audience',
      labelAnchor: 'center',
      labelArrow: false,
      tickSize: 0,
      tickPadding: 8,
      ticks: 5,
      tickFormat: (users) => (/^[13]0*$/.test(users) ? short.format(users) : ''),
    },
    y: { zero: true, nice: true, grid: true, label: null, ticks: 5, tickSize: 0, tickFormat: format },
    marks: [
      Plot.areaY(points, { ...curve, y1: chance, y2: measure, y: undefined, fill: COLOURS.curve, fillOpacity: 0.08 }),
      Plot.line(points, { x: 'users', y: chance, stroke: COLOURS.chance, strokeDasharray: '4 4' }),
      Plot.text([last], {
        x: 'users',
        y: chance,
        text: () => 'chance',
        fill: COLOURS.chance,
        textAnchor: 'start',
        dx: 4,
      }),
      Plot.line(points, { ...curve, stroke: COLOURS.curve, strokeWidth: 2.5 }),
      Plot.ruleX(marked, { x: 'users', stroke: COLOURS.mark, strokeOpacity: 0.35 }),
      Plot.text(marked, { x: 'users', text: nameOf, frameAnchor: 'top', dy: -16, fill: COLOURS.mark, fontWeight: 600 }),
      Plot.dot(marked, { ...curve, r: 5, fill: COLOURS.curve, stroke: 'white' }),
      Plot.text(marked.slice(-1), {
        ...curve,
        ...halo,
        text: (point) => format(point[measure]),
        fill: COLOURS.mark,
        fontWeight: 600,
        dy: -11,
        dx: measure === 'lift' ? 7 : -7,
        textAnchor: measure === 'lift' ? 'start' : 'end',
      }),
    ],
  })
}

const charts = document.getElementById('charts')
const points = JSON.parse(charts.dataset.points)
charts.hidden = points.length < 2

// Drawing again at each width keeps the text at its size, where scaling would shrink it on a phone.
const observer = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    if (!contentRect.width) continue
    target.replaceChildren(chart(points, target.dataset.measure, contentRect.width))
  }
})
for (const frame of charts.querySelectorAll('[data-measure]')) observer.observe(frame)
