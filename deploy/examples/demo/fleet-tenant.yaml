# One tenant and its instance of the kind Cache. The demo repeats this for each tenant.
apiVersion: v1
kind: Namespace
metadata:
  name: tenant-a
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: cache
  namespace: tenant-a
  labels:
    apps.cozystack.io/application.kind: Cache
    apps.cozystack.io/application.group: apps.cozystack.io
spec:
  interval: 10m
  chart:
    spec:
      chart: redis
      version: 1.0.0
      sourceRef: {kind: HelmRepository, name: store, namespace: cozy-system}
