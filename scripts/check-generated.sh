#!/usr/bin/env bash
# Fails if regenerating the named services changes any file. The fresh files are left in place.
set -euo pipefail
cd "$(dirname "$0")/.."

checksums() { find charts deploy pkg services -type f -exec cksum {} + | sort -k 3; }

before=$(checksums)
scripts/generate.sh "$@"
if ! diff <(echo "$before") <(checksums); then
  echo "Generated files were out of date. Commit the regenerated ones." >&2
  exit 1
fi
