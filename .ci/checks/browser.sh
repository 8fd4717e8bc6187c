#!/usr/bin/env bash
# Opens reports in Chromium. Set CHROMIUM to use a browser that is not on the PATH.
set -euo pipefail
if [[ -z ${CHROMIUM:-} ]] && ! command -v chromium >/dev/null; then
  sudo=$([[ $EUID -eq 0 ]] || echo sudo)
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-liberation
fi
npm run test:browser
