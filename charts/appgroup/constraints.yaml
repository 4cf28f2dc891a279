# Schemas that replace the inferred ones, as in charts/common/constraints.yaml.
stepGrace: {type: string, pattern: '^(0|([0-9]+(\.[0-9]+)?(ns|us|ms|s|m|h))+)$'}
workflowParallelism: {type: integer, minimum: 1}
