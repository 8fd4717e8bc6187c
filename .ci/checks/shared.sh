#!/usr/bin/env bash
# Tests against the data sets in ../shared, and against other programs' readers and writers of Parquet.
set -euo pipefail
export LOOKALIKE_WRITERS=${XDG_CACHE_HOME:-$HOME/.cache}/lookalike-writers

bench/peers/python -c 'import pyarrow'
[[ -x $LOOKALIKE_WRITERS/polars/bin/python ]] || micromamba create -y -q -p "$LOOKALIKE_WRITERS/polars" -c conda-forge python=3.12 polars
[[ -d $LOOKALIKE_WRITERS/node_modules/parquetjs ]] || npm install --prefix "$LOOKALIKE_WRITERS" --ignore-scripts --no-audit --no-fund parquetjs@0.11.2
npm run test:shared
