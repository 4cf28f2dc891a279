# Schemas that replace the inferred ones, as in charts/common/constraints.yaml.
settle: &duration {type: string, pattern: '^(0|([0-9]+(\.[0-9]+)?(ns|us|ms|s|m|h))+)$'}
settleMax: *duration
restartInterval: *duration
nats.port: {type: integer, minimum: 1, maximum: 65535}
