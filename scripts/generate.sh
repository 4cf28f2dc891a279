#!/usr/bin/env bash
# Regenerates, for the named services, all that derives from Go types, markers and charts/common/values.yaml.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/bin/tools:$PATH

shared_marker='# The values below are shared by all charts and are generated from charts/common/values.yaml.'

for service in "$@"; do
  crds=services/$service/api/v1alpha1/crds
  chart=charts/$service
  # The api package embeds its CRDs, so the old ones must stay in place while it is loaded.
  fresh=$(mktemp -d)
  controller-gen object crd:generateEmbeddedObjectMeta=true paths="./services/$service/api/..." output:crd:dir="$fresh/crds"
  controller-gen rbac:roleName="quintet-$service" paths="./services/$service/..." output:rbac:dir="$fresh"
  rm -rf "$crds" "$chart/generated" "deploy/$service/crds"
  mkdir -p "deploy/$service"
  cp -R "$fresh/crds" "$crds"
  cp -R "$fresh/crds" "deploy/$service/crds"
  cp -R "$fresh" "$chart/generated"
  chmod 755 "$chart/generated"

  {
    sed "\\|^$shared_marker|,\$d" "$chart/values.yaml"
    echo "$shared_marker"
    sed "s/SERVICE/$service/" charts/common/values.yaml
  } >"$fresh/values.yaml"
  cp "$fresh/values.yaml" "$chart/values.yaml"
  GOWORK=off go -C scripts/tools run ./valuesschema <"$chart/values.yaml" >"$chart/values.schema.json"
  rm -rf "$fresh"
done

# Flux's CRDs, for tests. Descriptions are left out.
fresh=$(mktemp -d)
(cd test && controller-gen crd:maxDescLen=0 output:crd:dir="$fresh" \
  paths=github.com/fluxcd/helm-controller/api/v2 paths=github.com/fluxcd/source-controller/api/v1)
cp "$fresh"/*.yaml pkg/testenv/flux/
rm -rf "$fresh"
