apiVersion: v1
kind: Namespace
metadata:
  name: streams
---
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Package
metadata:
  name: orders
  namespace: streams
  annotations:
    quintet.dev/max-in-flight: "1"
spec:
  functionType:
    cloud:
      image: registry.example.com/orders:1.0
  modules:
    enrich:
      description: Adds the customer's region to an order.
---
apiVersion: fs.functionstream.github.io/v1alpha1
kind: Function
metadata:
  name: enrich-orders
  namespace: streams
spec:
  packageRef: {name: orders}
  module: enrich
  sources:
    - pulsar: {topic: orders}
  sink:
    pulsar: {topic: enriched-orders}
  config:
    defaultRegion: eu
