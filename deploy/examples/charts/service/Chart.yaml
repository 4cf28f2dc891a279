apiVersion: v2
name: service
description: A Deployment, its Service, and a Job that migrates data before each upgrade.
version: 1.0.0
appVersion: "1.0"
