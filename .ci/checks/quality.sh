#!/usr/bin/env bash
# Fails if audiences fall short of the peers' on the tables in ../shared/data.
set -euo pipefail
npm run build
npm run bench:quality -- --data ../shared/data --check
