apiVersion: v1
kind: Namespace
metadata:
  name: mail
---
apiVersion: sys.bytetrade.io/v1alpha1
kind: SystemEnv
metadata:
  name: smtp-host
envName: SMTP_HOST
value: smtp.example.com
type: domain
---
apiVersion: sys.bytetrade.io/v1alpha1
kind: AppEnv
metadata:
  name: mailer
  namespace: mail
  annotations:
    quintet.dev/deliver-to: Deployment/mailer
appName: mailer
appOwner: platform
envs:
  - envName: SMTP_HOST
    applyOnChange: true
    valueFrom: {envName: SMTP_HOST}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mailer
  namespace: mail
spec:
  selector:
    matchLabels: {app: mailer}
  template:
    metadata:
      labels: {app: mailer}
    spec:
      containers:
        - name: mailer
          image: registry.example.com/mailer:1.0
          envFrom:
            - secretRef: {name: mailer-env}
