apiVersion: v2
name: cozystack-config
description: Keeps a fleet of Flux HelmReleases on the chart that their definition names.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.32.0-0"
home: https://github.com/quintet-dev/quintet
dependencies:
  - name: common
    version: 0.1.0
