#!/usr/bin/env bash
# Regenerates, for the named services, all that derives from Go types, markers and charts/common.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/bin/tools:$PATH

shared_marker='# The values below are shared by all charts and are generated from charts/common/values.yaml.'

# Usage: kustomization FILE RESOURCE...
kustomization() {
  local file=$1 folder=${1%/*}
  shift
  {
    printf 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n'
    printf '  - %s\n' "${@#"$folder/"}"
  } >"$file"
}

for service in "$@"; do
  crds=services/$service/api/v1alpha1/crds
  chart=charts/$service
  # The api package embeds its CRDs, so the old ones must stay in place while it is loaded.
  fresh=$(mktemp -d)
  controller-gen object crd:generateEmbeddedObjectMeta=true paths="./services/$service/api/..." output:crd:dir="$fresh/crds"
  controller-gen rbac:roleName="quintet-$service" paths="./services/$service/..." output:rbac:dir="$fresh"
  rm -rf "$crds" "$chart/generated" "deploy/$service/crds"
  mkdir -p "$chart/generated" "deploy/$service"
  cp -R "$fresh/crds" "$crds"
  cp "$fresh/role.yaml" "$chart/generated/"
  # Helm follows a link. Kustomize follows none out of a base, so it gets a copy.
  ln -s "../../../$crds" "$chart/generated/crds"
  cp -R "$fresh/crds" "deploy/$service/crds"

  {
    sed "\\|^$shared_marker|,\$d" "$chart/values.yaml"
    echo "$shared_marker"
    sed "s/SERVICE/$service/" charts/common/values.yaml
  } >"$fresh/values.yaml"
  cp "$fresh/values.yaml" "$chart/values.yaml"
  constraints=("$PWD/charts/common/constraints.yaml")
  ! grep -q '^rollouts:' "$chart/values.yaml" || constraints+=("$PWD/charts/common/constraints-rollouts.yaml")
  [[ ! -f $chart/constraints.yaml ]] || constraints+=("$PWD/$chart/constraints.yaml")
  GOWORK=off go -C scripts/tools run ./valuesschema "${constraints[@]}" <"$chart/values.yaml" >"$fresh/values.schema.json"
  cp "$fresh/values.schema.json" "$chart/"

  scripts/manifests.sh "$service" "$chart" >"deploy/$service/operator.yaml"
  kustomization "deploy/$service/kustomization.yaml" operator.yaml
  # The CRDs are a base of their own, so that deleting the operator's cannot take users' objects with it.
  # This file has no extension, so that `kubectl apply -f` on the folder passes over it.
  kustomization "deploy/$service/crds/Kustomization" "deploy/$service"/crds/*.yaml
  rm -rf "$fresh"
done

# Not every API server serves this kind, and those that do differ in its version, so each has a base of its own.
for version in v1 v1beta1; do
  mkdir -p "deploy/appenv-policy/$version"
  scripts/manifests.sh appenv charts/appenv --show-only templates/pin-policy.yaml \
    --api-versions "admissionregistration.k8s.io/$version/MutatingAdmissionPolicy" >"deploy/appenv-policy/$version/policy.yaml"
  kustomization "deploy/appenv-policy/$version/kustomization.yaml" policy.yaml
done

# Only this base holds the namespace, so that deleting one operator cannot take the others with it.
services=(services/*)
kustomization deploy/all/kustomization.yaml namespace.yaml "${services[@]/services/..}"
bases=("${services[@]/services/../..}")
mkdir -p deploy/all/crds
kustomization deploy/all/crds/Kustomization "${bases[@]/%//crds}"

# Flux's CRDs, for tests. Descriptions are left out.
fresh=$(mktemp -d)
(cd test && controller-gen crd:maxDescLen=0 output:crd:dir="$fresh" \
  paths=github.com/fluxcd/helm-controller/api/v2 paths=github.com/fluxcd/source-controller/api/v1)
cp "$fresh"/*.yaml pkg/testenv/flux/
rm -rf "$fresh"
