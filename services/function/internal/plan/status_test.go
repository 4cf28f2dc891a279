package plan_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

func TestWorkloadOutcome(t *testing.T) {
	const up = "replicas: 1, updatedReplicas: 1, availableReplicas: 1"
	const late = `conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]`
	for deployment, want := range map[string]string{
		`{status: {` + up + `}}`:                                            v1alpha1.ReasonAvailable,
		`{spec: {paused: true}, status: {` + up + `}}`:                      v1alpha1.ReasonAvailable,
		`{metadata: {generation: 2}, status: {` + up + `}}`:                 v1alpha1.ReasonProgressing,
		`{status: {replicas: 2, updatedReplicas: 1, availableReplicas: 1}}`: v1alpha1.ReasonProgressing,
		`{spec: {replicas: 0}}`:                                             v1alpha1.ReasonScaledToZero,
		`{spec: {replicas: 0}, status: {replicas: 1}}`:                      v1alpha1.ReasonProgressing,
		`{status: {` + late + `}}`:                                          v1alpha1.ReasonProgressDeadlineExceeded,
		`{metadata: {generation: 2}, status: {` + late + `}}`:               v1alpha1.ReasonProgressing,
		`{status: {conditions: [{type: ReplicaFailure, status: "True"}]}}`:  v1alpha1.ReasonPodsRefused,
	} {
		var d appsv1.Deployment
		require.NoError(t, yaml.UnmarshalStrict([]byte(deployment), &d))
		assert.Equal(t, want, plan.WorkloadOutcome(&d, health.Verdict{}).Reason, deployment)
	}
}

func reasons(warnings []plan.Warning) (all []string) {
	for _, warning := range warnings {
		all = append(all, warning.Reason)
	}
	return all
}

func TestWarnings(t *testing.T) {
	for spec, want := range map[string][]string{
		``:                                   nil,
		`module: Run`:                        {v1alpha1.ReasonUndeclaredModule},
		`module: strict`:                     {v1alpha1.ReasonRequiredConfigMissing},
		`{module: strict, config: {key: 0}}`: nil,
		`sources: []`:                        {v1alpha1.ReasonNoInputTopic},
		`{sources: [], requestSource: {pulsar: {topic: ask}}}`:          nil,
		`sources: [{pulsar: {topic: ""}}]`:                              {v1alpha1.ReasonNoInputTopic, v1alpha1.ReasonEmptyTopic},
		`sink: {pulsar: {topic: ""}}`:                                   {v1alpha1.ReasonEmptyTopic},
		`sink: {pulsar: {topic: in}}`:                                   {v1alpha1.ReasonSinkFeedsSource},
		`sink: {pulsar: {topic: public/default/in}}`:                    {v1alpha1.ReasonSinkFeedsSource},
		`sink: {pulsar: {topic: "persistent://public/default/in"}}`:     {v1alpha1.ReasonSinkFeedsSource},
		`sink: {pulsar: {topic: "non-persistent://public/default/in"}}`: nil,
	} {
		in := fresh(t, spec)
		assert.Equal(t, want, reasons(plan.Warnings(in)), spec)
		assert.NotNil(t, plan.Function(in).Create, "a warning stops nothing")
	}
}

func TestSharedSubscriptions(t *testing.T) {
	for name, tc := range map[string]struct {
		ours, theirs string
		accident     bool
	}{
		"both by default":     {``, ``, true},
		"only we name it":     {`subscriptionName: fs-fn`, ``, true},
		"only they name it":   {``, `subscriptionName: fs-fn`, true},
		"their request topic": {``, `{sources: [], requestSource: {pulsar: {topic: public/default/in}}}`, true},
		"both name it":        {`subscriptionName: pool`, `subscriptionName: pool`, false},
		"another topic":       {``, `sources: [{pulsar: {topic: other}}]`, false},
		"another name":        {``, `subscriptionName: other`, false},
	} {
		in, peer := fresh(t, tc.ours), function(t, tc.theirs)
		peer.Namespace = "elsewhere"
		in.Peers = []plan.Input{{Function: in.Function}, {Function: peer}}
		assert.Equal(t, tc.accident, len(plan.Warnings(in)) == 1, name)
	}
}

func TestPackageStatus(t *testing.T) {
	var users []string
	for i := range 60 {
		users = append(users, fmt.Sprintf("ns/fn%02d", 59-i))
	}
	rolling := status.Reconciling(rollout.ReasonRolling, "Rollout in progress")
	got := plan.PackageStatus(packageOf("app:2"), users, rollout.Counts{Total: 60, Waiting: 58, Skipped: 2}, rolling)
	assert.Len(t, got.Users, 50)
	assert.Equal(t, "ns/fn00", got.Users[0])
	assert.Equal(t, &v1alpha1.RolloutStatus{Total: 60, Waiting: 58, Skipped: 2}, got.Rollout)
	assert.Equal(t, rollout.ReasonRolling, got.Conditions[0].Reason)
	assert.Equal(t, v1alpha1.ReasonImageMissing, plan.PackageStatus(packageOf(""), users, rollout.Counts{}, rolling).Conditions[0].Reason)
}

func TestOnlyAFunctionsOwnFaultMakesARolloutPassItBy(t *testing.T) {
	in := running(t, "")
	for _, in.Package = range []*v1alpha1.Package{nil, packageOf("")} {
		assert.False(t, plan.OwnFault(plan.Function(in).Blocked.Reason))
	}
	assert.True(t, plan.OwnFault(plan.Function(fresh(t, `pulsarSecretRef: {name: own}`)).Blocked.Reason))
}

func TestWhoIsBlamedForARefusal(t *testing.T) {
	in := running(t, "")
	in.Package = packageOf("app:2")
	assert.True(t, plan.RevisionRefused(in))
	in.Function.Spec.ServiceAccountName = "edited"
	assert.False(t, plan.RevisionRefused(in))
	assert.False(t, plan.RevisionRefused(fresh(t, "")))
}
