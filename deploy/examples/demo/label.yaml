# Nothing here knows of Quintet. To stage the Secret: kubectl label -n billing secret/db quintet.dev/staged=true
apiVersion: v1
kind: Namespace
metadata:
  name: billing
---
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: billing
stringData:
  MODE: serve
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: billing
spec:
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
        - name: api
          image: registry.example.com/api:1.0
          envFrom:
            - secretRef: {name: db}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: billing
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: registry.example.com/web:1.0
          envFrom:
            - secretRef: {name: db}
