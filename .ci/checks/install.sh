#!/usr/bin/env bash
# Installs the package outside the checkout, from a tarball and from a git URL, and runs the job with each.
set -euo pipefail
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

npm pack --silent --pack-destination "$scratch" >/dev/null
for source in "$scratch"/*.tgz "git+file://$checkout#$(git rev-parse HEAD)"; do
  cd "$(mktemp -d -p "$scratch")"
  npm init -y >/dev/null
  npm install --no-audit --no-fund "$source"
  samples=node_modules/lookalike/data-samples
  npx --no-install lookalike expand --base $samples/users.parquet --seed $samples/seed.csv --n 1000
  [[ $(wc -l <out/seed/latest/audience.csv) -eq 1001 && -s out/seed/latest/report.html ]]
done
