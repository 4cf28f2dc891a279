apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds/cozystack.io_applicationdefinitions.yaml
  - crds/cozystack.io_cozystackresourcedefinitions.yaml
  - operator.yaml
