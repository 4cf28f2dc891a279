#!/usr/bin/env bash
# Usage: images.sh build|push SERVICE...
# Builds REGISTRY/SERVICE:VERSION for the architectures in PLATFORMS, with BUILDER (docker or buildah).
# Nothing is pulled and nothing runs in the image, so no emulator is needed. The image's name is left in
# bin/images/SERVICE.tag, and after a push its name by digest in bin/images/SERVICE.image.
set -euo pipefail
cd "$(dirname "$0")/.."
: "${REGISTRY:?}" "${PLATFORMS:?}"
action=$1
shift

if [[ -z ${BUILDER:-} ]]; then
  BUILDER=buildah
  ! docker info >/dev/null 2>&1 || BUILDER=docker
fi
command -v "$BUILDER" >/dev/null || { echo "Building images needs a running docker, or buildah." >&2; exit 1; }

with_docker() {
  if [[ $action == build ]]; then
    docker buildx build --load --tag "$image" "$@"
  else
    docker buildx build --push --tag "$image" --provenance=false --metadata-file "$pushed" "$@"
    digest=$(sed -n 's/.*"containerimage.digest": *"\([^"]*\)".*/\1/p' "$pushed")
  fi
}

with_buildah() {
  # A list that is left from an earlier build would be added to.
  buildah manifest rm "$image" >/dev/null 2>&1 || true
  buildah build --quiet --manifest "$image" "$@" >/dev/null
  if [[ $action == push ]]; then
    buildah manifest push --quiet --all --digestfile "$pushed" "$image" "docker://$image"
    digest=$(cat "$pushed")
  fi
}

platforms=$(for platform in $PLATFORMS; do echo "linux/${platform#*/}"; done | sort -u)
mkdir -p bin/platforms bin/images
GOWORK=off go -C scripts/tools/caroots run . >bin/platforms/ca-certificates.crt

for service in "$@"; do
  version=$(scripts/version.sh "$service")
  image=$REGISTRY/$service:$version pushed=bin/images/$service.image
  for platform in $platforms; do
    VERSION=$version scripts/build.sh "$service" "$platform"
  done
  # A strict umask must not hide these from the image's user.
  chmod -R a+rX bin/platforms
  "with_$BUILDER" --platform "${platforms//$'\n'/,}" --file "services/$service/Dockerfile" \
    --label "org.opencontainers.image.version=$version" bin/platforms
  [[ $action != push ]] || echo "$REGISTRY/$service@${digest:?}" >"$pushed"
  echo "$image" >"bin/images/$service.tag"
  echo "image $image"
done
