apiVersion: v2
name: helmapp
description: Publishes charts through review into a store that helm and Flux install from.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.32.0-0"
home: https://github.com/quintet-dev/quintet
dependencies:
  - name: common
    version: 0.1.0
