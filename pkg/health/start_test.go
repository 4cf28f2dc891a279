package health

import (
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestPulls(t *testing.T) {
	const refused = `failed to resolve reference "example.test/api:2": dial tcp 127.0.0.1:443: connect: connection refused`
	for name, c := range map[string]struct {
		reason, message string
		failedPulls     int32
		want            string
		failing         bool
	}{
		"a bad name":               {"InvalidImageName", "", 0, "InvalidImageName", true},
		"a pull that is forbidden": {"ErrImageNeverPull", "", 0, "ErrImageNeverPull", true},
		"containerd's 404":         {"ErrImagePull", `failed to resolve reference "x": x: not found`, 1, "ImagePullBackOff, image not found", true},
		"CRI-O's 404":              {"ImagePullBackOff", "reading manifest 2 in x: manifest unknown", 1, "ImagePullBackOff, image not found", true},
		"one slow pull":            {"ErrImagePull", "context deadline exceeded", 1, "ImagePullBackOff", false},
		"three refused pulls":      {"ImagePullBackOff", refused, 3, "ImagePullBackOff", false},
		"four":                     {"ErrImagePull", refused, 4, "ImagePullBackOff", true},
		"a registry that is down":  {"RegistryUnavailable", "", 1, "RegistryUnavailable", false},
		"and the back-off after":   {"ImagePullBackOff", `Back-off pulling image "x": RegistryUnavailable: image pull failed`, 1, "RegistryUnavailable", false},
		"a bad signature":          {"SignatureValidationFailed", "", 4, "SignatureValidationFailed", true},
		"a runtime in trouble":     {"ImageInspectError", "", 0, "ImageInspectError", false},
	} {
		pod := podAt(0, waiting(c.reason))
		pod.UID, pod.Status.ContainerStatuses[0].State.Waiting.Message = "ours", c.message
		failed := func(of corev1.ObjectReference, count int32) corev1.Event {
			return corev1.Event{InvolvedObject: of, Count: count, Message: `Failed to pull image "x": ` + c.message}
		}
		got := JudgePods([]corev1.Pod{pod}, Window{Changed: at(0).Time, Now: at(900).Time},
			failed(corev1.ObjectReference{UID: "ours", FieldPath: "spec.containers{main}"}, c.failedPulls),
			failed(corev1.ObjectReference{UID: "ours", FieldPath: "spec.initContainers{init}"}, 3),
			failed(corev1.ObjectReference{UID: "a predecessor", FieldPath: "spec.containers{main}"}, 9))
		assert.Equal(t, "container main of pod shop/api-0 cannot start ("+c.want+")", got.Cause, name)
		assert.Equal(t, c.failing, got.Failing, name)
	}
}

func TestRefusedPods(t *testing.T) {
	name, window := metav1.ObjectMeta{Namespace: "shop", Name: "api", UID: "ours"}, Window{Changed: at(0).Time}
	denied := func(seconds int) []corev1.Event {
		return []corev1.Event{{
			InvolvedObject: corev1.ObjectReference{UID: "ours"}, Reason: "FailedCreate", LastTimestamp: at(seconds), Message: "hunter2 is too short",
		}}
	}
	set := &appsv1.DaemonSet{ObjectMeta: name}
	assert.Equal(t, "the API server refuses the pods of DaemonSet shop/api (FailedCreate); see kubectl describe daemonset -n shop api",
		refusal(set, nil, window, denied(5)).String())
	assert.Zero(t, refusal(set, nil, window, denied(-5)), "before the change")
	assert.Zero(t, refusal(set, []corev1.Pod{podAt(6)}, window, denied(5)), "before the last pod")

	d := &appsv1.Deployment{ObjectMeta: name, Status: appsv1.DeploymentStatus{Conditions: []appsv1.DeploymentCondition{{
		Type: "ReplicaFailure", Status: "True", Reason: "FailedCreate", Message: `pods "api-1" is forbidden: exceeded quota: small`,
	}}}}
	assert.Equal(t, "a quota refuses the pods of Deployment shop/api (FailedCreate)", refusal(d, nil, window, nil).Cause)
}
