#!/usr/bin/env bash
# Tests against the data sets and the Python readers and writers in ../shared.
set -euo pipefail
../shared/peers/python -c 'import pyarrow'
npm run test:shared
