# As constraints.yaml, for the charts of the operators that stage rollouts.
rollouts.maxInFlight: {type: [string, integer], minimum: 1, pattern: '^([1-9][0-9]*|([1-9][0-9]?|100)%|unlimited)?$'}
rollouts.maxFailures: {type: [string, integer], minimum: 0, pattern: '^[0-9]*$'}
rollouts.targetTimeout: &optionalDuration {type: string, pattern: '^([0-9]+(\.[0-9]+)?(ms|s|m|h))*$'}
rollouts.soak: *optionalDuration
rollouts.bake: *optionalDuration
rollouts.onFailure: {enum: ["", halt, rollback]}
