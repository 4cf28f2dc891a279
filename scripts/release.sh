#!/usr/bin/env bash
# The steps of a release that follow `make dist`. docs/development.md gives their order.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() { echo "$*" >&2; exit 1; }

# Prints, as NAME=VALUE lines, what a tag releases.
read_tag() {
  local number='(0|[1-9][0-9]*)' program version field
  local semver="$number\\.$number\\.$number(-[0-9A-Za-z.-]+)?"
  if [[ $1 =~ ^cli/v($semver)$ ]]; then
    program=quintet version=${BASH_REMATCH[1]}
  elif [[ $1 =~ ^services/([a-z-]+)/v($semver)$ && -d services/${BASH_REMATCH[1]} ]]; then
    program=${BASH_REMATCH[1]} version=${BASH_REMATCH[2]}
    # Otherwise the chart and deploy/ in the tagged commit would install another version's image.
    for field in version appVersion; do
      grep -qxF "$field: $version" "charts/$program/Chart.yaml" ||
        fail "Set $field: $version in charts/$program/Chart.yaml, run make generate, commit, and tag that commit."
    done
  else
    fail "'$1' is not a release tag: use services/<name>/vX.Y.Z or cli/vX.Y.Z."
  fi
  printf 'program=%s\nversion=%s\n' "$program" "$version"
}

push_charts() {
  local service version output
  mkdir -p bin/images
  for service in "$@"; do
    version=$(scripts/version.sh "$service")
    output=$(helm push "dist/$service-$version.tgz" "oci://${REGISTRY:?}/charts" 2>&1) || fail "$output"
    [[ $output =~ Digest:\ (sha256:[0-9a-f]+) ]] || fail "helm push gave no digest: $output"
    echo "$REGISTRY/charts/$service@${BASH_REMATCH[1]}" >"bin/images/$service.chart"
    echo "chart oci://$REGISTRY/charts/$service:$version"
  done
}

# An image holds one binary, so the SBOM of that binary's archive is the image's too.
write_sboms() {
  local archive
  for archive in dist/*.tar.gz; do
    SYFT_CHECK_FOR_APP_UPDATE=false syft scan --quiet "file:$archive" --output "spdx-json=${archive%.tar.gz}.spdx.json"
  done
}

# COSIGN_FLAGS can name a key; without one, cosign signs as the workflow or as whoever logs in.
sign() {
  local service sbom flags
  read -ra flags <<<"--yes ${COSIGN_FLAGS:-}"
  for service in "$@"; do
    cosign sign "${flags[@]}" --recursive "$(cat "bin/images/$service.image")"
    cosign sign "${flags[@]}" "$(cat "bin/images/$service.chart")"
    for sbom in "dist/$service"-*-linux-*.spdx.json; do
      cosign attest "${flags[@]}" --type spdxjson --predicate "$sbom" "$(cat "bin/images/$service.image")"
    done
  done
  cosign sign-blob "${flags[@]}" --bundle dist/checksums.txt.sigstore.json dist/checksums.txt
}

publish() {
  local flags=(--verify-tag --title "$1" --generate-notes --latest=false)
  [[ ${1##*/} != *-* ]] || flags+=(--prerelease)
  gh release create "$1" "${flags[@]}" dist/*
}

case ${1:-} in
  tag) read_tag "${2:-}" ;;
  push-charts) push_charts "${@:2}" ;;
  sbom) write_sboms ;;
  sign) sign "${@:2}" ;;
  publish) publish "${2:?name the tag}" ;;
  *) fail "usage: release.sh tag TAG | push-charts SERVICE... | sbom | sign [SERVICE...] | publish TAG" ;;
esac
