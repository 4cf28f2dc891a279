package preview

import (
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
	"github.com/quintet-dev/quintet/services/appenv/internal/workload"
)

// Check returns the faults of an AppEnv or a source that can be found without a cluster, beyond those
// against its schema.
func Check(obj client.Object) []finding.Finding {
	if source, _ := observe.SourceOf(obj); source != nil {
		_, unshared := source.Audience()
		found := append(finding.In(source.Policy.Err), finding.In(unshared)...)
		if refusal := pin.Refusal(obj); refusal != "" {
			found = append(found, finding.At("type", "%s", refusal))
		}
		if fault := source.Fault(nil); fault != nil && fault.Reason == plan.ReasonInvalidValue {
			found = append(found, finding.At("value", "%s", fault.Message))
		} else if fault != nil {
			found = append(found, finding.At("metadata.namespace", "%s", fault.Message))
		}
		return found
	}
	env, ok := obj.(*v1alpha1.AppEnv)
	if !ok {
		return nil
	}
	found := finding.In(rollout.NewTarget(env.Name, env).Err)
	alone := plan.App{Env: env.DeepCopy(), Delivery: plan.Delivery{Method: plan.InList}}
	if workload.Requested(env) {
		alone.Method = plan.InSecret
		if _, err := workload.ParseTargets(env.Annotations[v1alpha1.DeliverToAnnotation]); err != nil {
			found = append(found, finding.At(finding.Annotation(v1alpha1.DeliverToAnnotation), "%v", err))
		}
	}
	if err := plan.CheckEnvFrom(env); err != nil {
		found = append(found, finding.At(finding.Annotation(v1alpha1.EnvFromAnnotation), "%v", err))
	}
	// Whether a reference has a source is for the cluster to say.
	for i := range alone.Env.Envs {
		alone.Env.Envs[i].Required = false
	}
	for i, v := range plan.Resolve(alone).Variables {
		if v.Problem != "" {
			found = append(found, finding.At(fmt.Sprintf("envs[%d]", i), "%s %s", v.EnvName, v.Problem))
		}
	}
	return found
}
