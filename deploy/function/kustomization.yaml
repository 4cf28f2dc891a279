apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds/fs.functionstream.github.io_functions.yaml
  - crds/fs.functionstream.github.io_packages.yaml
  - operator.yaml
