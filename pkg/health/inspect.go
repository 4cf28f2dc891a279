package health

import (
	"context"
	"errors"
	"fmt"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Ref names a Deployment, StatefulSet, DaemonSet or HelmRelease.
type Ref struct{ Kind, Namespace, Name string }

// Report is what [Inspect] found.
type Report struct {
	// State is the worst of the objects' own. A ready release has that of its workloads, if they are Unready or Failed.
	State State
	Verdict
	// Stuck has the pod that each StatefulSet waits for, and will not replace.
	Stuck []StuckPod
}

// Inspect reads objects and their pods, and judges them together. An object that does not exist is Progressing.
//
// The reader should be no cache. It needs get on the objects, and list on pods, ReplicaSets and Events; for a
// HelmRelease, also list on the three kinds of workload. A release in another cluster shows no pods.
func Inspect(ctx context.Context, reader client.Reader, window Window, refs ...Ref) (Report, error) {
	in := inspection{reader: reader, window: window, Report: Report{State: Idle}}
	for _, ref := range refs {
		if err := in.add(ctx, ref); err != nil {
			return Report{}, fmt.Errorf("read the pods of %s %s/%s: %w", ref.Kind, ref.Namespace, ref.Name, err)
		}
	}
	in.Verdict = JudgePods(in.pods, window, in.warnings...)
	if in.blocked.Reason != "" {
		in.Add(in.blocked)
		in.StableSince = window.Now // no soak may end while pods are missing
	}
	return in.Report, nil
}

type inspection struct {
	Report
	reader client.Reader
	window Window
	pods   []corev1.Pod
	// warnings are Events, which are read only where they can explain something.
	warnings []corev1.Event
	// blocked says why a workload lacks pods of its present revision.
	blocked Verdict
}

func (in *inspection) add(ctx context.Context, ref Ref) error {
	obj, known := map[string]client.Object{
		"Deployment": &appsv1.Deployment{}, "StatefulSet": &appsv1.StatefulSet{}, "DaemonSet": &appsv1.DaemonSet{},
		helmv2.HelmReleaseKind: &helmv2.HelmRelease{},
	}[ref.Kind]
	if !known {
		return errors.New("that kind has none")
	}
	if err := in.reader.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, obj); err != nil {
		in.State = Worse(in.State, Progressing)
		return client.IgnoreNotFound(err)
	}
	in.State = Worse(in.State, Of(obj))
	if release, ok := obj.(*helmv2.HelmRelease); ok {
		return in.addRelease(ctx, release)
	}
	return in.addWorkload(ctx, obj, false)
}

func (in *inspection) addRelease(ctx context.Context, release *helmv2.HelmRelease) error {
	if release.Spec.KubeConfig != nil {
		return nil
	}
	// Until Flux is done, a workload may still be on the previous chart, whose pods say nothing of this one.
	ready := Of(release) == Healthy
	labels := client.MatchingLabels{ReleaseNameLabel: release.Name, ReleaseNamespaceLabel: release.Namespace}
	for _, list := range WorkloadLists() {
		if err := in.reader.List(ctx, list, labels, client.InNamespace(release.GetReleaseNamespace())); err != nil {
			return err
		}
		err := meta.EachListItem(list, func(item runtime.Object) error {
			workload := item.(client.Object)
			if ready {
				in.State = Worse(in.State, troubleOfWorkload(workload))
			}
			return in.addWorkload(ctx, workload, !ready)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// addWorkload adds the pods that run the workload's present template.
func (in *inspection) addWorkload(ctx context.Context, workload client.Object, onlyNew bool) error {
	var selector *metav1.LabelSelector
	var observed int64
	owner := metav1.Object(workload)
	current := func(*corev1.Pod) bool { return true }
	switch w := workload.(type) {
	case *appsv1.Deployment:
		selector, observed = w.Spec.Selector, w.Status.ObservedGeneration
	case *appsv1.StatefulSet:
		selector, observed = w.Spec.Selector, w.Status.ObservedGeneration
		current = func(pod *corev1.Pod) bool {
			return pod.Labels[appsv1.StatefulSetRevisionLabel] == w.Status.UpdateRevision
		}
	case *appsv1.DaemonSet:
		selector, observed = w.Spec.Selector, w.Status.ObservedGeneration
		current = func(pod *corev1.Pod) bool {
			return pod.Labels["pod-template-generation"] == w.Annotations[appsv1.DeprecatedTemplateGeneration]
		}
	}
	// A Deployment's ReplicaSet is found by its template. The other kinds' revisions are known only from their status.
	deployment, isDeployment := workload.(*appsv1.Deployment)
	if !MayHavePods(workload) || (!isDeployment && observed < workload.GetGeneration()) {
		return nil
	}
	matching, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return err
	}
	scope := []client.ListOption{client.InNamespace(workload.GetNamespace()), client.MatchingLabelsSelector{Selector: matching}}
	if isDeployment {
		var sets appsv1.ReplicaSetList
		if err := in.reader.List(ctx, &sets, scope...); err != nil {
			return err
		}
		i := slices.IndexFunc(sets.Items, func(set appsv1.ReplicaSet) bool { return runsTemplate(&set, deployment) })
		if i < 0 {
			return nil
		}
		owner = &sets.Items[i]
	}

	var pods corev1.PodList
	if err := in.reader.List(ctx, &pods, scope...); err != nil {
		return err
	}
	owned := slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return !metav1.IsControlledBy(&pod, owner) })
	for i := range owned {
		if pod := &owned[i]; current(pod) && (!onlyNew || in.window.made(pod)) {
			in.pods = append(in.pods, *pod)
		}
	}
	return in.explain(ctx, workload, owned)
}

// explain finds out what keeps a workload from running its present template.
func (in *inspection) explain(ctx context.Context, workload client.Object, pods []corev1.Pod) error {
	_, isDeployment := workload.(*appsv1.Deployment)
	pulling := slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return slices.ContainsFunc(containersOf(&pod), pullFailed) })
	// A target's workloads share a namespace, so its Events are read once.
	if in.warnings == nil && (pulling || (!isDeployment && Of(workload) == Unready)) {
		var events corev1.EventList
		err := in.reader.List(ctx, &events, client.InNamespace(workload.GetNamespace()), client.MatchingFields{"type": corev1.EventTypeWarning})
		// Without the right to read Events the trouble is still seen, and ends at the timeout.
		if err != nil && !apierrors.IsForbidden(err) {
			return err
		}
		in.warnings = events.Items
	}
	if Of(workload) != Healthy {
		in.blocked.Add(refusal(workload, pods, in.window, in.warnings))
	}
	if set, ok := workload.(*appsv1.StatefulSet); ok {
		if stuck := stuckPod(set, pods, in.window, in.warnings); stuck != nil {
			in.Stuck = append(in.Stuck, *stuck)
			in.blocked.Add(stuck.Verdict())
		}
	}
	return nil
}

func runsTemplate(set *appsv1.ReplicaSet, d *appsv1.Deployment) bool {
	template := set.Spec.Template.DeepCopy()
	delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	return metav1.IsControlledBy(set, d) && equality.Semantic.DeepEqual(*template, d.Spec.Template)
}
