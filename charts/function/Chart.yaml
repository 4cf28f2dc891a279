apiVersion: v2
name: function
description: Runs stream functions from a package catalogue.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.32.0-0"
home: https://github.com/quintet-dev/quintet
dependencies:
  - name: common
    version: 0.1.0
