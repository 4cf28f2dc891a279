# Schemas that replace the inferred ones, as in charts/common/constraints.yaml.
restart.debounce: &duration {type: string, pattern: '^(0|([0-9]+(\.[0-9]+)?(ns|us|ms|s|m|h))+)$'}
restart.maxWait: *duration
