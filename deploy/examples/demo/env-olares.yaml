# An app as Olares would have installed it. Olares is not there, so nothing answers the request to redeploy.
apiVersion: v1
kind: Namespace
metadata:
  name: wiki-demo
  labels:
    bytetrade.io/ns-owner: demo
---
apiVersion: app.bytetrade.io/v1alpha1
kind: ApplicationManager
metadata:
  name: wiki-demo-wiki
spec:
  appName: wiki
  appNamespace: wiki-demo
  appOwner: demo
  opType: install
  source: market
  type: app
status:
  state: running
  opType: install
  opGeneration: 1
---
apiVersion: sys.bytetrade.io/v1alpha1
kind: AppEnv
metadata:
  name: wiki-demo
  namespace: wiki-demo
appName: wiki
appOwner: demo
envs:
  - envName: MAIL_SERVER
    value: smtp.example.com
    type: domain
    applyOnChange: true
    valueFrom: {envName: SMTP_HOST, status: synced}
