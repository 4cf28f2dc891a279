package health

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestStuckPods(t *testing.T) {
	type spec = appsv1.StatefulSetSpec
	ready, unready, remade := podAt(-900), podAt(-900, waiting("")), podAt(5, waiting(""))
	updated := podAt(5, waiting(""), func(pod *corev1.Pod, _ *corev1.ContainerStatus) {
		pod.Labels = map[string]string{appsv1.StatefulSetRevisionLabel: "new"}
	})
	evicted := podAt(-900, with(corev1.DisruptionTarget, corev1.ConditionTrue, ""))
	bare := func(s *spec) { s.UpdateStrategy.RollingUpdate = nil }
	for name, c := range map[string]struct {
		pods []corev1.Pod
		edit func(*spec)
		want string
	}{
		"outdated and not ready":          {pods: []corev1.Pod{ready, unready}, want: "api-1"},
		"crashing":                        {pods: []corev1.Pod{podAt(-900, restarted(5, -9), waiting(crashLoop))}, want: "api-0 failing"},
		"ready":                           {pods: []corev1.Pod{ready, ready}},
		"only just started":               {pods: []corev1.Pod{podAt(55, waiting(""))}},
		"only the first":                  {pods: []corev1.Pod{unready, unready}, want: "api-0"},
		"none while the first is leaving": {pods: []corev1.Pod{evicted, unready}},
		"or is starting":                  {pods: []corev1.Pod{updated, unready}},
		"or is missing":                   {[]corev1.Pod{{}, unready}, nil, ""},
		"with other ordinals":             {[]corev1.Pod{unready, unready}, func(s *spec) { s.Ordinals = &appsv1.StatefulSetOrdinals{Start: 1} }, "api-1"},
		"managed in parallel":             {[]corev1.Pod{unready}, func(s *spec) { s.PodManagementPolicy = "Parallel" }, ""},
		"replaced only by hand":           {[]corev1.Pod{unready}, func(s *spec) { s.UpdateStrategy.Type = "OnDelete" }, ""},
		"below the partition":             {[]corev1.Pod{unready}, func(s *spec) { s.UpdateStrategy.RollingUpdate.Partition = new(int32(1)) }, ""},
		"to be remade as it is, once":     {[]corev1.Pod{unready, ready}, bare, "api-0"},
		"but not twice":                   {[]corev1.Pod{remade, ready}, bare, ""},
		"unless it comes back updated":    {[]corev1.Pod{ready, remade}, bare, "api-1"},
	} {
		set := &appsv1.StatefulSet{
			ObjectMeta: metav1.ObjectMeta{Name: "api"}, Spec: spec{Replicas: new(int32(len(c.pods)))},
			Status: appsv1.StatefulSetStatus{UpdateRevision: "new", CurrentReplicas: int32(len(c.pods))},
		}
		set.Spec.UpdateStrategy = appsv1.StatefulSetUpdateStrategy{Type: "RollingUpdate", RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{}}
		if c.edit != nil {
			c.edit(&set.Spec)
		}
		for i := range c.pods {
			if c.pods[i].Name != "" {
				c.pods[i].Name = fmt.Sprint("api-", i)
			}
		}
		got := ""
		if stuck := stuckPod(set, c.pods, Window{Changed: at(0).Time, Now: at(60).Time}, nil); stuck != nil {
			got = stuck.Name + map[bool]string{true: " failing"}[stuck.Failing]
		}
		assert.Equal(t, c.want, got, name)
	}
}
