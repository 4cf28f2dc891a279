#!/usr/bin/env bash
# Prints the version of a program (an operator, or quintet), which is both a semantic version and an image tag.
# It is VERSION if that is set, and otherwise follows the program's own last tag: 1.2.0, or 1.2.0-3-gabc1234-dirty.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix=services/$1/v
[[ $1 != quintet ]] || prefix=cli/v

if [[ -n ${VERSION:-} ]]; then
  echo "${VERSION#v}"
elif [[ ! -e .git ]] || ! described=$(git describe --tags --match "${prefix}[0-9]*" --always --dirty 2>/dev/null); then
  echo 0.0.0-unknown
elif [[ $described == "$prefix"* ]]; then
  echo "${described#"$prefix"}"
else
  echo "0.0.0-g$described"
fi
