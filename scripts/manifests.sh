#!/usr/bin/env bash
# Usage: manifests.sh SERVICE CHART [HELM-FLAG...]
# Prints what the chart installs by default, but for the CRDs, as plain manifests that do not claim to be Helm's.
set -euo pipefail

echo "# Generated from the chart $1 with its default values."
# Blank lines go because versions of Helm differ in them.
helm template "$1" "$2" --namespace quintet-system --kube-version 1.34.0 --set crds.enabled=false "${@:3}" \
  2> >(grep -v 'found symbolic link' >&2) |
  sed -E -e '/^(# Source: .*| *)$/d' -e '/^ +app\.kubernetes\.io\/(instance|managed-by): /d'
