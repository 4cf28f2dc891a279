// Package pin decides which copy of a staged Secret or ConfigMap each workload's pods read. It does no I/O.
//
// Each revision has an immutable copy beside its source. A Namespace's [List] names the live ones, a pod template's
// [Pins] choose among them, and the chart's MutatingAdmissionPolicy points each new pod at the chosen one.
package pin

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Annotation holds a [List] on a Namespace, and [Pins] on a pod template. Both are stored formats.
const Annotation = "quintet.dev/revisions"

// Ref names a Secret or ConfigMap within its namespace, as in Secret.db.
type Ref string

// RefOf names a Secret or ConfigMap.
func RefOf(obj client.Object) Ref {
	if _, secret := obj.(*corev1.Secret); secret {
		return Ref("Secret." + obj.GetName())
	}
	return Ref("ConfigMap." + obj.GetName())
}

// Split returns the kind and the name.
func (r Ref) Split() (kind, name string) {
	kind, name, _ = strings.Cut(string(r), ".")
	return kind, name
}

func (r Ref) valid() bool {
	kind, name := r.Split()
	return (kind == "Secret" || kind == "ConfigMap") && len(validation.IsDNS1123Subdomain(name)) == 0
}

// Sibling names another object of the same kind.
func (r Ref) Sibling(name string) Ref {
	kind, _ := r.Split()
	return Ref(kind + "." + name)
}

// Reads returns, sorted, what a pod's containers read as variables or files. These are the references that the
// admission policy rewrites.
func Reads(pod *corev1.PodSpec) []Ref {
	var refs []Ref
	secret := func(name string) { refs = append(refs, Ref("Secret."+name)) }
	configMap := func(name string) { refs = append(refs, Ref("ConfigMap."+name)) }
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, from := range container.EnvFrom {
			if from.SecretRef != nil {
				secret(from.SecretRef.Name)
			} else if from.ConfigMapRef != nil {
				configMap(from.ConfigMapRef.Name)
			}
		}
		for _, env := range container.Env {
			if from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{}); from.SecretKeyRef != nil {
				secret(from.SecretKeyRef.Name)
			} else if from.ConfigMapKeyRef != nil {
				configMap(from.ConfigMapKeyRef.Name)
			}
		}
	}
	for _, volume := range pod.Volumes {
		if volume.Secret != nil {
			secret(volume.Secret.SecretName)
		} else if volume.ConfigMap != nil {
			configMap(volume.ConfigMap.Name)
		}
		for _, from := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if from.Secret != nil {
				secret(from.Secret.Name)
			} else if from.ConfigMap != nil {
				configMap(from.ConfigMap.Name)
			}
		}
	}
	slices.Sort(refs)
	return slices.Compact(refs)
}

// Harmed reports whether a pod reads the source itself, and does not work.
func Harmed(pod *corev1.Pod, source Ref) bool {
	return pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed && slices.Contains(Reads(&pod.Spec), source) &&
		!slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		})
}

// Workload is a Deployment, StatefulSet or DaemonSet.
type Workload struct {
	client.Object
	Kind     string
	Template *corev1.PodTemplateSpec
	Selector *metav1.LabelSelector
	// Obstacle says why a change of the template would not replace its pods, or would be undone. It is empty for a target.
	Obstacle string
}

// WorkloadOf describes an object. The template is nil for any other kind.
func WorkloadOf(obj client.Object) Workload {
	w := Workload{Object: obj}
	switch obj := obj.(type) {
	case *appsv1.Deployment:
		w.Kind, w.Template, w.Selector = "Deployment", &obj.Spec.Template, obj.Spec.Selector
	case *appsv1.StatefulSet:
		w.Kind, w.Template, w.Selector = "StatefulSet", &obj.Spec.Template, obj.Spec.Selector
		if strategy := obj.Spec.UpdateStrategy; strategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
			w.Obstacle = "OnDelete"
		} else if strategy.RollingUpdate != nil && ptr.Deref(strategy.RollingUpdate.Partition, 0) > 0 {
			w.Obstacle = "a partition"
		}
	case *appsv1.DaemonSet:
		w.Kind, w.Template, w.Selector = "DaemonSet", &obj.Spec.Template, obj.Spec.Selector
		if obj.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
			w.Obstacle = "OnDelete"
		}
	}
	if owner := metav1.GetControllerOfNoCopy(obj); owner != nil {
		w.Obstacle = "owned by a " + owner.Kind
	}
	return w
}

// String is Kind/name.
func (w Workload) String() string { return w.Kind + "/" + w.GetName() }

// Target names the workload in a rollout.
func (w Workload) Target() string { return w.GetNamespace() + "/" + w.String() }

// Account is the ServiceAccount of its pods.
func (w Workload) Account() string { return cmp.Or(w.Template.Spec.ServiceAccountName, "default") }

// Pins are the copies that a pod template asks for, by source.
type Pins map[Ref]string

// Pins reads them, from text such as ConfigMap.flags=flags-x7k2pq9f3z,Secret.db=db-b4c8dw2m6n.
func (w Workload) Pins() Pins {
	pins := Pins{}
	for pin := range strings.SplitSeq(w.Template.Annotations[Annotation], ",") {
		if source, name, valid := strings.Cut(pin, "="); valid {
			pins[Ref(source)] = name
		}
	}
	return pins
}

func (p Pins) String() string {
	var pins []string
	for _, source := range slices.Sorted(maps.Keys(p)) {
		pins = append(pins, string(source)+"="+p[source])
	}
	return strings.Join(pins, ",")
}
