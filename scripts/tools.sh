#!/usr/bin/env bash
# Links the named programs into bin/tools from a per-user cache, filling the cache as needed.
# They are built from the pins in scripts/tools. Where micromamba is on the PATH, those that conda-forge
# has come from there instead, unless TOOLS_FROM=go.
set -euo pipefail
cd "$(dirname "$0")/.."

cache=${QUINTET_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/quintet}
export GOWORK=off CGO_ENABLED=0

# etcd is always built. conda-forge's is too old to stream lists, so kwok would see pods up to a minute late.
conda_package() {
  case $1 in
    kubelet | kube-proxy) echo kubernetes-node=1.34.3 ;;
    coredns) echo coredns=1.8.4 ;;
    kube-*) echo kubernetes-server=1.34.3 ;;
    kubectl) echo kubernetes-client=1.34.3 ;;
    helm) echo kubernetes-helm=4.2.0 ;;
    golangci-lint) echo golangci-lint=2.12.2 ;;
    shellcheck) echo shellcheck=0.11.0 ;;
    actionlint) echo actionlint=1.7.12 ;;
    cosign) echo cosign=3.0.4 ;;
    syft) echo syft=1.44.0 ;;
    oras) echo oras=1.2.3 ;;
    weed) echo seaweedfs=4.18 ;;
  esac
}

from_conda() {
  local package prefix
  package=$(conda_package "$1")
  [[ -n $package && ${TOOLS_FROM:-} != go ]] && command -v micromamba >/dev/null || return 1
  prefix=$cache/${package/=/-}
  if [[ ! -x $prefix/bin/$1 ]]; then
    echo "tools: installing $package from conda-forge"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$package" || return 1
  fi
  ln -sfn "$prefix/bin/$1" "bin/tools/$1"
}

# Without its version stamped in, an API server fails the kubeVersion check of every chart.
kubernetes_stamp() {
  local version minor package
  version=$(go -C scripts/tools list -m -f '{{.Version}}' k8s.io/kubernetes)
  minor=${version#v1.}
  for package in k8s.io/component-base/version k8s.io/client-go/pkg/version; do
    printf -- '-X %s ' "$package.gitVersion=$version" "$package.gitMajor=1" "$package.gitMinor=${minor%%.*}"
  done
}

from_go() {
  local module=scripts/tools pattern="/$1" package binary
  [[ ! -d $module/$1 ]] || module=$module/$1
  [[ $1 != etcd ]] || pattern=/etcd/server/v3
  binary=$cache/$1-$(cksum <"$module/go.mod" | cut -d ' ' -f 1)/$1
  if [[ ! -x $binary ]]; then
    echo "tools: building $1 from source, once (all of them take a quarter of an hour or more on two cores)"
    package=$(go -C "$module" list tool | grep "$pattern\$")
    go -C "$module" build -trimpath -ldflags "-s -w $(kubernetes_stamp)" -o "$binary.$$" "$package"
    mv "$binary.$$" "$binary"
  fi
  ln -sfn "$binary" "bin/tools/$1"
}

# For the release tools, whose go.mod pins would each run to a thousand lines.
from_go_install() {
  local folder=$cache/$1-${2#*@}
  [[ -x $folder/$1 ]] || GOBIN=$folder go install "$2"
  ln -sfn "$folder/$1" "bin/tools/$1"
}

mkdir -p bin/tools "$cache"
for tool in "$@"; do
  from_conda "$tool" || case $tool in
    cosign) from_go_install cosign github.com/sigstore/cosign/v3/cmd/cosign@v3.1.1 ;;
    syft) from_go_install syft github.com/anchore/syft/cmd/syft@v1.57.2 ;;
    *) from_go "$tool" ;;
  esac
done
