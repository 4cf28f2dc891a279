apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  template:
    metadata:
      annotations:
        quintet.dev/revisions: ConfigMap.db=db-m5n6pt7v8w,Secret.db=db-x7k2pw2m6n
