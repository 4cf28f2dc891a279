#!/usr/bin/env bash
# Prints, as a JSON list, the services that the commits since BASE touch. With no BASE, or one that this clone
# lacks, that is all of them. So is it for any path that is not known to be narrower.
set -euo pipefail
cd "$(dirname "$0")/.."

# Without --no-renames, a file that moves out of a service would not count against it.
paths=go.work
if [[ -n ${1:-} ]] && base=$(git merge-base "$1" HEAD 2>/dev/null); then
  paths=$(git -c core.quotePath=false diff --name-only --no-renames "$base" HEAD)
fi

owner() {
  local name=${1#*/}
  case $1 in
    '' | docs/* | cli/* | README.md | CONTRIBUTING.md | LICENSE) return ;;
    services/* | charts/* | deploy/*) name=${name%%/*} ;;
    test/e2e/*) name=${name#e2e/} && name=${name%%_*} ;;
    *) name= ;;
  esac
  if [[ -n $name && -d services/$name ]]; then echo "$name"; else ls services; fi
}

names=$(while IFS= read -r path; do owner "$path"; done <<<"$paths" | sort -u | sed 's/.*/"&"/' | paste -sd , -)
echo "[$names]"
