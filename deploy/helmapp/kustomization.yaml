apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds/application.kubesphere.io_helmapplications.yaml
  - crds/application.kubesphere.io_helmapplicationversions.yaml
  - crds/application.kubesphere.io_helmcategories.yaml
  - operator.yaml
