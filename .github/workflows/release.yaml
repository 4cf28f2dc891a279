name: Release

on:
  push:
    tags: [services/*/v*, cli/v*]

permissions: {}

env:
  TAG: ${{ github.ref_name }}

# No job restores a cache: what is released is built from the tagged commit alone.
jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
    outputs:
      program: ${{ steps.tag.outputs.program }}
      version: ${{ steps.tag.outputs.version }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with:
          go-version-file: go.work
          cache: false
      - id: tag
        run: make -s release-tag >>"$GITHUB_OUTPUT"
      - if: steps.tag.outputs.program != 'quintet'
        run: make test vulncheck
        env:
          SERVICE: ${{ steps.tag.outputs.program }}
      - if: steps.tag.outputs.program == 'quintet'
        run: make test vulncheck MODULES=cli

  service:
    needs: check
    if: needs.check.outputs.program != 'quintet'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
      packages: write # the image, the chart and their signatures
      id-token: write # signing without a key
      attestations: write # provenance
    env:
      SERVICE: ${{ needs.check.outputs.program }}
      VERSION: ${{ needs.check.outputs.version }}
      PLATFORMS: linux/amd64 linux/arm64
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with:
          go-version-file: go.work
          cache: false
      - uses: docker/setup-buildx-action@d7f5e7f509e45cec5c76c4d5afdd7de93d0b3df5 # v4.1.0
      # Helm and cosign read docker's login too.
      - uses: docker/login-action@650006c6eb7dba73a995cc03b0b2d7f5ca915bee # v4.2.0
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - run: make push sbom sign REGISTRY="ghcr.io/${GITHUB_REPOSITORY_OWNER,,}"
      - id: pushed
        run: |
          for what in image chart; do
            IFS=@ read -r name digest <"bin/images/$SERVICE.$what"
            printf '%s=%s\n' "$what" "$name" "$what-digest" "$digest"
          done >>"$GITHUB_OUTPUT"
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-name: ${{ steps.pushed.outputs.image }}
          subject-digest: ${{ steps.pushed.outputs.image-digest }}
          push-to-registry: true
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-name: ${{ steps.pushed.outputs.chart }}
          subject-digest: ${{ steps.pushed.outputs.chart-digest }}
          push-to-registry: true
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-checksums: dist/checksums.txt
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: dist
          path: dist

  cli:
    needs: check
    if: needs.check.outputs.program == 'quintet'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
      id-token: write # signing without a key
      attestations: write # provenance
    env:
      VERSION: ${{ needs.check.outputs.version }}
      PLATFORMS: linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with:
          go-version-file: go.work
          cache: false
      - run: make dist sbom sign PROGRAMS=quintet
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-checksums: dist/checksums.txt
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: dist
          path: dist

  # The only job that can write to the repository compiles nothing.
  publish:
    needs: [service, cli]
    if: ${{ !cancelled() && contains(needs.*.result, 'success') }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
          path: dist
      - run: make release
        env:
          GH_TOKEN: ${{ github.token }}
