apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds/orkestra.azure.microsoft.com_applicationgroups.yaml
  - operator.yaml
