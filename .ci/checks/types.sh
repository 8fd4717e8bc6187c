#!/usr/bin/env bash
# Installs the packed package in a strict project, compiles the samples of docs/api.md and test/types/ there, and runs the samples.
set -euo pipefail
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

npm pack --silent --pack-destination "$scratch" >/dev/null
cd "$scratch"
echo '{ "type": "module" }' >package.json
npm install --no-audit --no-fund ./*.tgz
cp "$checkout"/test/types/* .
awk '/^```ts$/ { file = "sample-" ++count ".ts"; next } /^```$/ { file = "" } file { print >file }' "$checkout/docs/api.md"

tsc=$checkout/node_modules/.bin/tsc
"$tsc" --noEmit --module preserve --moduleResolution bundler --lib es2022,dom
"$tsc"

cp node_modules/lookalike/data-samples/users.parquet .
cp node_modules/lookalike/data-samples/seed.csv buyers.csv
for sample in sample-*.ts; do
  printed=$(node "${sample%.ts}.js")
  # What a sample prints stands in its comments.
  expected=$(sed -n 's|.*console\.log.* // ||p' "$sample")
  [[ -z $expected || $printed == "$expected" ]] || { echo "$sample printed: $printed"; exit 1; }
done
