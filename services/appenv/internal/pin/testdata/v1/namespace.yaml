apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    quintet.dev/revisions: v1
  annotations:
    quintet.dev/revisions: |-
      ConfigMap.db - db-m5n6pc2d4f db-m5n6pt7v8w=logo,mode
      Secret.db 2026-12-30T08:00:00Z db-x7k2pb4c8d db-x7k2pq9f3z=PASSWORD,USER db-x7k2pw2m6n=PASSWORD,TOKEN,USER
      skip Deployment/an-operand ServiceAccount/locked StatefulSet/queue
