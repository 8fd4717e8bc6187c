// node bench/nearest.js FOLDER COLUMNS N batch|single|recomputed: top-N cosine queries through the library.
// Prints the rows found, then the seconds of the fastest of five rounds.
import { readFileSync } from 'node:fs'
import { nearest, VectorMatrix } from '../dist/index.js'

const [folder, columns, n, way] = process.argv.slice(2).map((word) => Number(word) || word)
const [rows, queries] = ['rows', 'queries'].map((name) => ({
  values: new Float32Array(new Uint8Array(readFileSync(`${folder}/${name}.f32`)).buffer),
  columns,
}))
const each = Array.from({ length: queries.values.length / columns }, (_, i) =>
  queries.values.subarray(i * columns, (i + 1) * columns),
)
const matrix = way === 'recomputed' ? undefined : new VectorMatrix(rows)
const search = {
  batch: () => matrix.nearestEach(queries, n),
  single: () => each.map((query) => matrix.nearest(query, n)),
  recomputed: () => each.map((query) => nearest(query, rows, n)),
}[way]

let found
const seconds = Array.from({ length: 5 }, () => {
  const start = performance.now()
  found = search()
  return (performance.now() - start) / 1000
})
console.log(JSON.stringify(found.map((matches) => matches.map(({ row }) => row))))
console.log(Math.min(...seconds))
