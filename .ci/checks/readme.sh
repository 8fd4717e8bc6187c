#!/usr/bin/env bash
# Runs the README's first command in a new clone, and checks that it prints what the README shows.
set -euo pipefail
clone=$(mktemp -d)
trap 'rm -rf "$clone"' EXIT
git clone -q . "$clone"
cd "$clone"

block() { awk -v wanted="$1" '/^```/ { inside = !inside; count += inside; next } inside && count == wanted' README.md; }
bash -c "$(block 1)" | tail -n "$(block 2 | wc -l)" | diff <(block 2) -
