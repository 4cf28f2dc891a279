package health

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// configGrace is how long a container's configuration may be missing, as a Secret that is a moment late is.
	configGrace = 30 * time.Second
	// maxPulls is how many pulls may fail, which takes the kubelet about 90 s. Time alone would not tell a registry
	// that is down from one that is slow.
	maxPulls = 4

	failedCreate = "FailedCreate"
)

var (
	pullReasons = []string{"ErrImagePull", "ImagePullBackOff", "RegistryUnavailable", "SignatureValidationFailed"}
	// noSuchImage is how containerd and CRI-O pass on a registry's 404.
	noSuchImage = regexp.MustCompile(`: not found|manifest unknown|name unknown`)
)

// cannotStart returns why a container waits, if that is a fault, and whether more waiting is futile.
func cannotStart(pod *corev1.Pod, c corev1.ContainerStatus, window Window, events []corev1.Event) (reason string, failing bool) {
	waiting := c.State.Waiting
	switch {
	case waiting == nil:
		return "", false
	case waiting.Reason == "InvalidImageName" || waiting.Reason == "ErrImageNeverPull":
		return waiting.Reason, true
	case waiting.Reason == "CreateContainerConfigError" || waiting.Reason == "CreateContainerError":
		return waiting.Reason, window.Now.Sub(later(startOf(pod), window.Changed)) >= configGrace
	case waiting.Reason == "ImageInspectError":
		return waiting.Reason, false
	case !pullFailed(c):
		return "", false
	case noSuchImage.MatchString(waiting.Message):
		return "ImagePullBackOff, image not found", true
	}
	// The kubelet alternates between the error and the back-off, whose message repeats the error.
	reason = "ImagePullBackOff"
	for _, known := range pullReasons[2:] {
		if waiting.Reason == known || strings.Contains(waiting.Message, known) {
			reason = known
		}
	}
	var pulls int32
	for _, event := range events {
		if event.InvolvedObject.UID == pod.UID && strings.HasSuffix(event.InvolvedObject.FieldPath, "{"+c.Name+"}") &&
			strings.Contains(event.Message, "Failed to pull image") {
			pulls += event.Count
		}
	}
	return reason, pulls >= maxPulls
}

func pullFailed(c corev1.ContainerStatus) bool {
	return c.State.Waiting != nil && slices.Contains(pullReasons, c.State.Waiting.Reason)
}

// refusal says why the API server refuses a workload's pods, if it does. A quota may have room again once an old pod
// has left, so that is no failure yet.
func refusal(workload client.Object, pods []corev1.Pod, window Window, events []corev1.Event) Verdict {
	// An Event outlives its cause, which is over once a later pod has been made.
	since := window.Changed.Truncate(time.Second)
	for _, pod := range pods {
		since = later(since, pod.CreationTimestamp.Time)
	}
	kind, message, command := "DaemonSet", "", "kubectl describe %s -n %s %s"
	for _, event := range events {
		if event.InvolvedObject.UID == workload.GetUID() && event.Reason == failedCreate && !event.LastTimestamp.Time.Before(since) {
			message, since = event.Message, event.LastTimestamp.Time
		}
	}
	switch w := workload.(type) {
	case *appsv1.StatefulSet:
		kind = "StatefulSet"
	case *appsv1.Deployment:
		kind, command = "Deployment", "kubectl get %s -n %s %s -o yaml"
		for _, c := range w.Status.Conditions {
			if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue && c.Reason == failedCreate {
				message = c.Message
			}
		}
	}
	if message == "" {
		return Verdict{}
	}
	// An admission policy's own words may quote a value.
	who := "the API server"
	if strings.Contains(message, "quota: ") {
		who = "a quota"
	}
	return Verdict{
		Reason: failedCreate, Cause: fmt.Sprintf("%s refuses the pods of %s %s (%s)", who, kind, client.ObjectKeyFromObject(workload), failedCreate),
		Command: fmt.Sprintf(command, strings.ToLower(kind), workload.GetNamespace(), workload.GetName()),
	}
}
