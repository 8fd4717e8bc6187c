// Builds what report.html inlines: its style sheet, and its charts with the licences of the libraries in them.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { basename } from 'node:path'
import { build } from 'esbuild'

const SOURCES = 'src/deliver/report/browser'

/** The libraries that left code in a bundle, under each distinct licence text. */
function licencesOf(inputs) {
  const used = Object.keys(inputs).filter((path) => inputs[path].bytesInOutput)
  const folders = new Set(used.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []))
  const namesByText = new Map()
  for (const folder of [...folders].sort()) {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name))
    const text = readFileSync(`${folder}/${file}`, 'utf8').trim()
    namesByText.set(text, [...(namesByText.get(text) ?? []), folder.split('node_modules/').at(-1)])
  }
  return [...namesByText].map(([text, names]) => `/*! ${names.join(', ')}\n\n${text}\n*/\n`).join('')
}

export async function buildReport() {
  const { outputFiles, metafile } = await build({
    entryPoints: [`${SOURCES}/charts.js`, `${SOURCES}/page.css`],
    outdir: 'dist/report',
    bundle: true,
    minify: true,
    target: ['chrome100', 'firefox100', 'safari15'],
    metafile: true,
    write: false,
    logLevel: 'warning',
  })
  mkdirSync('dist/report', { recursive: true })
  for (const { path, text } of outputFiles)
    writeFileSync(path, licencesOf(metafile.outputs[`dist/report/${basename(path)}`].inputs) + text)
}
