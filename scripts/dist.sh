#!/usr/bin/env bash
# Fills dist/ for the named programs: an archive for each of PLATFORMS, checksums, and for an operator its chart and
# plain manifests, which name its image in REGISTRY.
set -euo pipefail
cd "$(dirname "$0")/.."
: "${REGISTRY:?}" "${PLATFORMS:?}"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rm -rf dist
mkdir dist

for program in "$@"; do
  version=$(scripts/version.sh "$program")
  base=dist/$program-$version
  for platform in $PLATFORMS; do
    VERSION=$version scripts/build.sh "$program" "$platform"
    tar -czf "$base-${platform/\//-}.tar.gz" LICENSE -C "bin/platforms/$platform" "$program"
  done
  [[ -d charts/$program ]] || continue

  cp -RL "charts/$program" "$work/"
  sed "s|repository: ghcr.io/quintet-dev/|repository: $REGISTRY/|" "charts/$program/values.yaml" >"$work/$program/values.yaml"
  helm package "$work/$program" --version "$version" --app-version "$version" --destination dist >/dev/null
  scripts/manifests.sh "$program" "$base.tgz" >"$base.yaml"
  cat "deploy/$program"/crds/*.yaml >"$base-crds.yaml"
done

sum=(sha256sum)
command -v sha256sum >/dev/null || sum=(shasum -a 256)
(cd dist && "${sum[@]}" -- *) >"$work/checksums.txt"
mv "$work/checksums.txt" dist/
ls dist
