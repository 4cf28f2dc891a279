# Scales a Function with the backlog of its Pulsar subscription.
# UNTESTED: the tests have neither KEDA nor a broker. They cover the scale subresource that this relies on.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: enrich-orders
spec:
  # Target the Function, and leave replicas out of its manifest. The operator would undo a scaled Deployment.
  scaleTargetRef:
    apiVersion: fs.functionstream.github.io/v1alpha1
    kind: Function
    name: enrich-orders
  # The subscription exists only once a pod has run, so 0 is safe only after that.
  minReplicaCount: 1
  maxReplicaCount: 10
  triggers:
    - type: pulsar
      metadata:
        adminURL: http://pulsar-broker.pulsar:8080
        topic: persistent://public/default/orders
        # The Function's spec.subscriptionName, or else fs-<its name>.
        subscription: fs-enrich-orders
        msgBacklogThreshold: "100"
