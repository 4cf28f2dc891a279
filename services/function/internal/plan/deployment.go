package plan

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/patches"
)

const (
	containerName  = "function"
	volumeName     = "function-config"
	configDir      = "/config"
	configVariable = "FS_CONFIG_PATH"
	// worldReadable lets the image run as any user.
	worldReadable = 0o444
)

// desiredDeployment returns the fields that the operator owns, and no others.
func desiredDeployment(fn *v1alpha1.Function, image, digest string) (*appsv1.Deployment, error) {
	desired, err := patches.Apply(baseDeployment(fn, image, digest), fn.Spec.Patches)
	if err != nil {
		return nil, err
	}
	// The operator's own marks go on last, because a patch may replace a whole map.
	metav1.SetMetaDataLabel(&desired.ObjectMeta, v1alpha1.FunctionLabel, functionLabel(fn))
	metav1.SetMetaDataAnnotation(&desired.ObjectMeta, v1alpha1.PackageAnnotation, fn.PackageKey().String())
	metav1.SetMetaDataAnnotation(&desired.ObjectMeta, v1alpha1.PackageImageAnnotation, image)
	metav1.SetMetaDataAnnotation(&desired.Spec.Template.ObjectMeta, v1alpha1.ConfigDigestAnnotation, digest)
	// The API server mirrors the two fields, so the old one would bring a removed account back.
	if pod := &desired.Spec.Template.Spec; pod.ServiceAccountName != "" {
		pod.DeprecatedServiceAccount = pod.ServiceAccountName
	}
	return desired, nil
}

func baseDeployment(fn *v1alpha1.Function, image, digest string) *appsv1.Deployment {
	labels := func() map[string]string { return map[string]string{v1alpha1.FunctionLabel: functionLabel(fn)} }
	container := corev1.Container{
		Name:         containerName,
		Image:        image,
		Env:          append([]corev1.EnvVar{{Name: configVariable, Value: configDir + "/" + v1alpha1.ConfigKey}}, fn.Spec.Env...),
		VolumeMounts: []corev1.VolumeMount{{Name: volumeName, MountPath: configDir, ReadOnly: true}},
	}
	if resources := fn.Spec.Resources; resources != nil {
		container.Resources = corev1.ResourceRequirements{Requests: resources.Requests, Limits: resources.Limits}
	}
	config := corev1.Volume{Name: volumeName, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{
		SecretName:  SecretName(fn),
		Items:       []corev1.KeyToPath{{Key: v1alpha1.ConfigKey, Path: v1alpha1.ConfigKey}},
		DefaultMode: new(int32(worldReadable)),
	}}}
	return &appsv1.Deployment{
		TypeMeta: metav1.TypeMeta{APIVersion: appsv1.SchemeGroupVersion.String(), Kind: "Deployment"},
		ObjectMeta: metav1.ObjectMeta{
			Name: DeploymentName(fn), Namespace: fn.Namespace, Labels: labels(), OwnerReferences: ownedBy(fn),
			// Present from the start, so that a JSON 6902 patch can add one annotation.
			Annotations: map[string]string{v1alpha1.PackageImageAnnotation: image},
		},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(replicas(fn)),
			Selector: &metav1.LabelSelector{MatchLabels: labels()},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels(), Annotations: map[string]string{v1alpha1.ConfigDigestAnnotation: digest}},
				Spec: corev1.PodSpec{
					Containers:         []corev1.Container{container},
					Volumes:            []corev1.Volume{config},
					ServiceAccountName: fn.Spec.ServiceAccountName,
					ImagePullSecrets:   fn.Spec.ImagePullSecrets,
				},
			},
		},
	}
}

func replicas(fn *v1alpha1.Function) int32 {
	if fn.Spec.Replicas == nil {
		return 1
	}
	return *fn.Spec.Replicas
}

// owned returns the Deployment if the Function controls it, and otherwise nil.
func owned(fn *v1alpha1.Function, live *appsv1.Deployment) *appsv1.Deployment {
	if live == nil || !metav1.IsControlledBy(live, fn) {
		return nil
	}
	return live
}

// HeldImage is the image that the Function keeps while it waits its turn, or
// empty if it has had none from the Package that it names now. The annotation
// comes first because patches, webhooks and people may change the container.
func HeldImage(fn *v1alpha1.Function, live *appsv1.Deployment) string {
	if owned(fn, live) == nil {
		return ""
	}
	if from, known := live.Annotations[v1alpha1.PackageAnnotation]; known && from != fn.PackageKey().String() {
		return ""
	}
	if image := live.Annotations[v1alpha1.PackageImageAnnotation]; image != "" {
		return image
	}
	for i := range live.Spec.Template.Spec.Containers {
		if container := &live.Spec.Template.Spec.Containers[i]; container.Name == containerName {
			return container.Image
		}
	}
	return ""
}
