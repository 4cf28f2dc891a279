package workload

import (
	"hash/maphash"
	"strconv"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

var specSeed = maphash.MakeSeed()

// Slim is the cache's transform for targets. Every workload in the cluster is cached, so it keeps only what finds
// its sources and judges its health. The result may be patched, but never updated.
func Slim(item any) (any, error) {
	obj, ok := item.(client.Object)
	if !ok {
		return item, nil
	}
	obj.SetManagedFields(nil)
	obj.SetLabels(ours(obj.GetLabels()))
	switch obj := obj.(type) {
	case *helmv2.HelmRelease:
		delete(obj.Annotations, corev1.LastAppliedConfigAnnotation)
		obj.Spec = helmv2.HelmReleaseSpec{
			Suspend: obj.Spec.Suspend, Chart: obj.Spec.Chart, ValuesFrom: obj.Spec.ValuesFrom, TargetNamespace: obj.Spec.TargetNamespace,
		}
		obj.Status = health.SlimStatus(&obj.Status)
		return obj, nil
	case *appsv1.Deployment:
		obj.Spec.Selector, obj.Spec.Strategy = nil, appsv1.DeploymentStrategy{}
		for i := range obj.Status.Conditions {
			obj.Status.Conditions[i].Message = ""
		}
	case *appsv1.StatefulSet:
		obj.Spec.Selector, obj.Spec.VolumeClaimTemplates = nil, nil
	case *appsv1.DaemonSet:
		obj.Spec.Selector = nil
	}
	obj.SetAnnotations(ours(obj.GetAnnotations()))
	if template := podTemplate(obj); template != nil && SpecVersion(template) == "" {
		return obj, slimTemplate(template)
	}
	return obj, nil
}

// SpecVersion changes whenever the pod spec of a cached template does, though most of that spec is not cached.
func SpecVersion(template *corev1.PodTemplateSpec) string { return template.ResourceVersion }

func slimTemplate(template *corev1.PodTemplateSpec) error {
	whole, err := template.Spec.Marshal()
	slim := onlySecrets(&template.Spec)
	slim.ServiceAccountName = template.Spec.ServiceAccountName
	for _, ref := range pin.Reads(&template.Spec) {
		if kind, name := ref.Split(); kind == plan.ConfigMap {
			source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}
			slim.Volumes = append(slim.Volumes, corev1.Volume{VolumeSource: corev1.VolumeSource{ConfigMap: source}})
		}
	}
	template.Labels, template.Annotations, template.Spec = nil, ours(template.Annotations), slim
	template.ResourceVersion = strconv.FormatUint(maphash.Bytes(specSeed, whole), 36)
	return err
}

// ours returns Quintet's own labels or annotations, and Flux's. Most workloads have none, and so need no map.
func ours(all map[string]string) (kept map[string]string) {
	for key, value := range all {
		if strings.Contains(key, "quintet.dev/") || key == health.ReleaseNameLabel || key == health.ReleaseNamespaceLabel {
			if kept == nil {
				kept = map[string]string{}
			}
			kept[key] = value
		}
	}
	return kept
}
