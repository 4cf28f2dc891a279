package preview

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
	"github.com/quintet-dev/quintet/services/appenv/internal/workload"
)

// Finding is a fault that stalls an object or holds a rollout.
type Finding struct {
	// Path leads to the field at fault: keys as strings, and list positions as ints.
	Path    []any  `json:"path"`
	Message string `json:"message"`
}

// Lint returns the faults of an AppEnv, SystemEnv or UserEnv that can be found without a cluster, beyond those
// against its schema.
func Lint(obj client.Object) []Finding {
	var findings []Finding
	add := func(err error, path ...any) {
		if err != nil {
			findings = append(findings, Finding{path, err.Error()})
		}
	}
	if source, _ := observe.SourceOf(obj); source != nil {
		add(source.Policy.Err, "metadata", "annotations")
		if fault := source.Fault(nil); fault != nil && fault.Reason == plan.ReasonInvalidValue {
			findings = append(findings, Finding{[]any{"value"}, fault.Message})
		} else if fault != nil {
			findings = append(findings, Finding{[]any{"metadata", "namespace"}, fault.Message})
		}
	}
	env, ok := obj.(*v1alpha1.AppEnv)
	if !ok {
		return findings
	}
	add(rollout.NewTarget(env.Name, env).Err, "metadata", "labels", rollout.WaveLabel)
	if workload.Requested(env) {
		_, err := workload.ParseTargets(env.Annotations[v1alpha1.DeliverToAnnotation])
		add(err, "metadata", "annotations", v1alpha1.DeliverToAnnotation)
	}
	// Whether a reference has a source is for the cluster to say.
	alone := plan.App{Env: env.DeepCopy(), Delivery: plan.Delivery{InSecret: workload.Requested(env)}}
	for i := range alone.Env.Envs {
		alone.Env.Envs[i].Required = false
	}
	for i, v := range plan.Resolve(alone).Variables {
		if v.Problem != "" {
			findings = append(findings, Finding{[]any{"envs", i}, v.EnvName + " " + v.Problem})
		}
	}
	return findings
}
