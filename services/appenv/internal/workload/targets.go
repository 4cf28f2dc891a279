package workload

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
)

// HelmReleases is Flux's resource, which a cluster may lack.
var HelmReleases = helmv2.GroupVersion.WithResource("helmreleases")

// Kinds makes an empty object of each kind that can be a target.
var Kinds = map[string]func() client.Object{
	"Deployment":           func() client.Object { return &appsv1.Deployment{} },
	"StatefulSet":          func() client.Object { return &appsv1.StatefulSet{} },
	"DaemonSet":            func() client.Object { return &appsv1.DaemonSet{} },
	helmv2.HelmReleaseKind: func() client.Object { return &helmv2.HelmRelease{} },
}

// Ref names a target in the AppEnv's namespace.
type Ref struct{ Kind, Name string }

func (r Ref) String() string { return r.Kind + "/" + r.Name }

// Requested reports whether env asks for delivery to workloads, however badly.
func Requested(env *v1alpha1.AppEnv) bool {
	_, set := env.Annotations[v1alpha1.DeliverToAnnotation]
	return set
}

// ParseTargets reads the deliver-to annotation. Kinds may be in any letter case, as with kubectl.
func ParseTargets(annotation string) ([]Ref, error) {
	var refs []Ref
	for entry := range strings.SplitSeq(annotation, ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		written, name, _ := strings.Cut(entry, "/")
		ref := Ref{Name: name}
		for kind := range Kinds {
			if strings.EqualFold(kind, written) {
				ref.Kind = kind
			}
		}
		if ref.Kind == "" || len(validation.IsDNS1123Subdomain(name)) > 0 {
			return nil, fmt.Errorf("annotation %s has the entry %.80q: use Kind/name, for a Deployment, StatefulSet, "+
				"DaemonSet or HelmRelease in this namespace", v1alpha1.DeliverToAnnotation, entry)
		}
		if !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	if len(refs) == 0 {
		return nil, fmt.Errorf("annotation %s is empty: name a target, as in Deployment/web", v1alpha1.DeliverToAnnotation)
	}
	return refs, nil
}

// revisionKey is the annotation that carries an AppEnv's revision on a target, which may have several AppEnvs.
func revisionKey(appEnv string) string {
	const longest = 63
	if len(appEnv) > longest {
		appEnv = fmt.Sprintf("%.46s-%.8x", appEnv, sha256.Sum256([]byte(appEnv)))
	}
	return "appenv.quintet.dev/" + appEnv
}

// Superseded reports whether it was a restart for the AppEnv that left a StatefulSet's pod behind.
func Superseded(appEnv string, pod health.StuckPod) bool {
	key := revisionKey(appEnv)
	return pod.Template.Annotations[key] != "" && pod.Template.Annotations[key] != pod.Annotations[key]
}

// podTemplate is nil for a HelmRelease.
func podTemplate(obj client.Object) *corev1.PodTemplateSpec { return pin.WorkloadOf(obj).Template }
