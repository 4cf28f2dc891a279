#!/usr/bin/env bash
# Installs Flux, and the five operators from their charts and built images, on a new kind cluster; sees each one
# reconcile; and deletes the cluster. It needs docker and the internet, and leaves your kubeconfig alone.
set -euo pipefail
cd "$(dirname "$0")/.."

flux=v2.9.6
cluster=quintet-$$
work=$(mktemp -d)
export KUBECONFIG=$work/kubeconfig

finish() {
  if (($?)) && [[ -s $KUBECONFIG ]]; then
    kubectl get pods,events,helmreleases --all-namespaces || true
    kubectl --namespace quintet-system logs --selector app.kubernetes.io/part-of=quintet --prefix --tail 200 || true
  fi
  kind delete cluster --name "$cluster"
  rm -rf "$work"
}
trap finish EXIT

kind create cluster --name "$cluster" --wait 5m
kubectl apply --server-side --filename "https://github.com/fluxcd/flux2/releases/download/$flux/install.yaml"
kubectl --namespace flux-system wait --for condition=Available --timeout 5m deployment/source-controller deployment/helm-controller
kubectl apply --filename deploy/all/namespace.yaml

for path in services/*; do
  service=${path#*/}
  image=$(cat "bin/images/$service.tag")
  kind load docker-image --name "$cluster" "$image"
  helm install "$service" "charts/$service" --namespace quintet-system --wait --timeout 5m \
    --set "image.repository=${image%:*}" --set-string "image.tag=${image##*:}" --set replicas=2
done
go test -count=1 -v ./test/ship -run '^TestACluster$' -cluster "$KUBECONFIG"
