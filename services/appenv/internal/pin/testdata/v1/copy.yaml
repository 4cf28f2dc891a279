apiVersion: v1
kind: ConfigMap
metadata:
  name: db-m5n6pt7v8w
  namespace: shop
  labels:
    quintet.dev/copy: v1
  annotations:
    quintet.dev/copy-of: db
immutable: true
data:
  mode: fast
binaryData:
  logo: cGxhaW4=
