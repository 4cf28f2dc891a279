package plan

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

// Input is all that decides a Function. An object that does not exist is nil.
type Input struct {
	Settings Settings
	Function *v1alpha1.Function
	Package  *v1alpha1.Package
	// Deployment and Secret are whatever has the generated names, whoever owns it.
	Deployment *appsv1.Deployment
	Secret     *corev1.Secret
	// Credentials is the Secret that the Function names, if it has our label.
	Credentials *corev1.Secret
	// Peers includes every Function that may share a subscription with this one.
	Peers []v1alpha1.Function
	// Slot is set when a staged rollout lets the Function take the Package's image.
	Slot *rollout.Mark
	// FreshKey is random, and keys the digest of a config Secret that has no key yet.
	FreshKey []byte
}

// Steps are the writes that a Function needs, in their order. A nil or empty one is not needed.
type Steps struct {
	// PackageLabel is the value to give the Function's package label.
	PackageLabel string
	// Secret is to be created, or to replace the observed one.
	Secret *corev1.Secret
	// Create is the Deployment to create.
	Create *appsv1.Deployment
	// Patch is a strategic merge patch for the observed Deployment.
	Patch []byte

	// Image is the Package image that the Deployment has afterwards.
	Image string
	// Blocked says why the Secret and the Deployment are left as they are.
	Blocked *status.Outcome
}

// Function decides what to write. All of it is checked before any of it is done.
func Function(in Input) Steps {
	fn := in.Function
	if suspend.Requested(fn) {
		return Steps{Blocked: suspended("Function", fn)}
	}
	steps, problem := planWorkload(in)
	if problem != nil {
		steps = Steps{Blocked: problem}
	}
	// Generators of Functions that use packageRef overwrite all labels, and would
	// be fought for ever. So theirs is set only ahead of the very first write.
	first := steps.Create != nil && in.Secret == nil
	if label := packageLabel(fn); (first || !fn.UsesPackageRef()) && label != fn.Labels[v1alpha1.PackageLabel] &&
		len(validation.IsValidLabelValue(label)) == 0 {
		steps.PackageLabel = label
	}
	return steps
}

func planWorkload(in Input) (Steps, *status.Outcome) {
	for _, check := range []func(Input) *status.Outcome{checkSpec, checkPackage, checkOwnership} {
		if problem := check(in); problem != nil {
			return Steps{}, problem
		}
	}
	digest, secret, problem := planSecret(in)
	if problem != nil {
		return Steps{}, problem
	}
	image, mark := chooseImage(in)
	steps := Steps{Secret: secret, Image: image}
	desired, err := desiredDeployment(in.Function, image, digest)
	if err == nil {
		err = recordFields(desired)
	}
	if in.Deployment == nil {
		steps.Create = desired
	} else if err == nil {
		steps.Patch, err = repair(in.Deployment, desired, mark)
	}
	if err != nil {
		return Steps{}, stall(v1alpha1.ReasonInvalidPatch, "Deployment %s is left as it is: %v", DeploymentName(in.Function), err)
	}
	return steps, nil
}

// chooseImage returns the image to run, and the mark to write if that is a move.
func chooseImage(in Input) (string, *rollout.Mark) {
	current, held := in.Package.Image(), HeldImage(in.Function, in.Deployment)
	policy := rollout.PolicyOf(in.Package)
	switch {
	case held == current:
		return held, nil
	case held == "" || !policy.Staged():
		return current, &rollout.Mark{}
	case in.Slot != nil && !policy.Suspended && policy.Err == nil:
		return current, in.Slot
	default:
		return held, nil
	}
}

// CheckAlone returns what stalls the Function whatever its Package and Deployment are, or nil.
func CheckAlone(in Input) *status.Outcome {
	if problem := checkSpec(in); problem != nil {
		return problem
	}
	digest, _, problem := planSecret(in)
	if problem != nil {
		return problem
	}
	if _, err := desiredDeployment(in.Function, "image", digest); err != nil {
		return stall(v1alpha1.ReasonInvalidPatch, "%v", err)
	}
	return nil
}

// checkSpec repeats rules of our schema, since upstream's may be the one installed.
func checkSpec(in Input) *status.Outcome {
	fn := in.Function
	switch {
	case fn.PackageKey().Name == "":
		return stall(v1alpha1.ReasonInvalidSpec, "The Function names no Package: set spec.package or spec.packageRef, and spec.module")
	case replicas(fn) < 0:
		return stall(v1alpha1.ReasonInvalidSpec, "spec.replicas is %d: use 0 or more", replicas(fn))
	case slices.ContainsFunc(fn.Spec.Env, func(v corev1.EnvVar) bool { return v.Name == configVariable }):
		return stall(v1alpha1.ReasonInvalidSpec, "spec.env sets %s, which points the runtime at its config: remove it", configVariable)
	}
	return nil
}

func checkPackage(in Input) *status.Outcome {
	key := in.Function.PackageKey()
	switch {
	case !in.Settings.MayUsePackage(in.Function):
		return stall(v1alpha1.ReasonPackageNotShared, "Packages in namespace %s may not be used from other namespaces: "+
			"copy Package %s here, or have the namespace added to --shared-package-namespaces", key.Namespace, key.Name)
	case in.Package == nil:
		return stall(v1alpha1.ReasonPackageNotFound, "Package %s does not exist: create it, or correct the reference", key)
	}
	return CheckImage(in.Package)
}

// CheckImage returns what keeps the Package from being run, or nil.
func CheckImage(pkg *v1alpha1.Package) *status.Outcome {
	if pkg.Image() != "" {
		return nil
	}
	return stall(v1alpha1.ReasonImageMissing, "Package %s/%s names no image: set its spec.functionType.cloud.image", pkg.Namespace, pkg.Name)
}

func checkOwnership(in Input) *status.Outcome {
	check := func(kind, reason string, obj metav1.Object) *status.Outcome {
		switch {
		case !metav1.IsControlledBy(obj, in.Function):
			return stall(reason, "%s %s exists and does not belong to this Function: delete it, or give the Function another name", kind, obj.GetName())
		case suspend.Requested(obj):
			return suspended(kind, obj)
		case obj.GetDeletionTimestamp() != nil:
			return new(status.Reconciling(v1alpha1.ReasonProgressing, "%s %s is being deleted, and will be made again", kind, obj.GetName()))
		}
		return nil
	}
	if in.Deployment != nil {
		if problem := check("Deployment", v1alpha1.ReasonDeploymentConflict, in.Deployment); problem != nil {
			return problem
		}
	}
	if in.Secret != nil {
		return check("Secret", v1alpha1.ReasonSecretConflict, in.Secret)
	}
	return nil
}

func stall(reason, format string, args ...any) *status.Outcome {
	return new(status.Stalled(reason, format, args...))
}

func suspended(kind string, obj metav1.Object) *status.Outcome {
	return new(status.Reconciling(v1alpha1.ReasonSuspended, "%s %s is suspended: remove its annotation %s to resume",
		kind, obj.GetName(), suspend.Annotation))
}
