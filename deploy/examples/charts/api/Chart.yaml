apiVersion: v2
name: api
description: An umbrella chart, made of a service and the cache that it needs.
version: 1.0.0
appVersion: "1.0"
dependencies:
  - name: service
    version: 1.0.0
    alias: cache
