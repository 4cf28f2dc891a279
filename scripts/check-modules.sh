#!/usr/bin/env bash
# Fails if a named module is untidy, or if two of them pin different versions of one dependency.
set -euo pipefail
cd "$(dirname "$0")/.."

for module in "$@"; do
  GOWORK=off go -C "$module" mod tidy -diff || { echo "$module is untidy: run make tidy" >&2; exit 1; }
done

differing=$(for module in "$@"; do cat "$module/go.mod"; done |
  sed 's/^require //' | awk '$2 ~ /^v[0-9]/ { print $1, $2 }' | sort -u | cut -d ' ' -f 1 | uniq -d)
if [[ -n $differing ]]; then
  printf 'Pinned at different versions (run make tidy):\n%s\n' "$differing" >&2
  exit 1
fi
