#!/usr/bin/env bash
# Usage: build.sh PROGRAM [OS/ARCH]
# Builds a static binary from the program's own go.mod alone: into bin/, or for a platform into bin/platforms/OS/ARCH/.
set -euo pipefail
cd "$(dirname "$0")/.."

program=$1 output=bin/$1
module=services/$program symbol=github.com/quintet-dev/quintet/pkg/operator.version
[[ $program != quintet ]] || module=cli symbol=main.version
if [[ -n ${2:-} ]]; then
  export GOOS=${2%/*} GOARCH=${2#*/}
  output=bin/platforms/$2/$program
fi

echo "build $output"
version=$(scripts/version.sh "$program")
GOWORK=off CGO_ENABLED=0 go -C "$module" build -trimpath -ldflags "-s -w -X $symbol=$version" -o "$PWD/$output" .
