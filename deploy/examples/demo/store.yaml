# One app of the store and its first version. The demo repeats these two for each of its charts,
# and puts the chart's archive, as base64, in the version's spec.data.
apiVersion: application.kubesphere.io/v1alpha1
kind: HelmApplication
metadata:
  name: web
  labels:
    kubesphere.io/workspace: shop
spec:
  name: web
---
apiVersion: application.kubesphere.io/v1alpha1
kind: HelmApplicationVersion
metadata:
  name: web-1.0.0
  labels:
    kubesphere.io/workspace: shop
    application.kubesphere.io/app-id: web
spec:
  name: web
  version: 1.0.0
