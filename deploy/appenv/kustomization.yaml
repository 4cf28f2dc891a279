apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds/sys.bytetrade.io_appenvs.yaml
  - crds/sys.bytetrade.io_systemenvs.yaml
  - crds/sys.bytetrade.io_userenvs.yaml
  - operator.yaml
