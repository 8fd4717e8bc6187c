#!/usr/bin/env bash
# The Spark engine against the local one. Where there is no Spark, the tests install conda-forge's with micromamba.
set -euo pipefail
npm run test:spark
