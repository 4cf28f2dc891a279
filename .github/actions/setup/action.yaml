name: Set up Go
description: Installs Go, and restores its caches and the built tools.
inputs:
  cache:
    description: Tells apart jobs that compile different things.
    required: true
runs:
  using: composite
  steps:
    - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
      with:
        go-version-file: go.work
        cache: false
    - uses: actions/cache@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: |
          ~/.cache/go-build
          ~/go/pkg/mod
        key: go-${{ inputs.cache }}-${{ hashFiles('go.work', '**/go.sum') }}
    - uses: actions/cache@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ~/.cache/quintet
        key: tools-${{ inputs.cache }}-${{ hashFiles('scripts/tools.sh', 'scripts/tools/**/go.mod') }}
