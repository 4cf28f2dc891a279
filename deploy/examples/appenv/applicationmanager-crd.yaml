# A stand-in for Olares' ApplicationManager CRD, for the demo and the tests. It describes only what appenv reads
# and writes. Never apply it to an Olares cluster, which has the real one.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applicationmanagers.app.bytetrade.io
spec:
  group: app.bytetrade.io
  scope: Cluster
  names:
    kind: ApplicationManager
    plural: applicationmanagers
    shortNames: [appmgr]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: State, type: string, jsonPath: .status.state}
        - {name: Operations, type: integer, jsonPath: .status.opGeneration}
      # As in Olares, status is not a subresource: one write changes spec and status together.
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                appName: {type: string}
                appNamespace: {type: string}
                appOwner: {type: string}
                opType: {type: string}
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                state: {type: string}
                opGeneration: {type: integer, format: int64}
                statusTime: {type: string, format: date-time}
                updateTime: {type: string, format: date-time}
