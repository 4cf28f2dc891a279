package plan

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/quintet-dev/quintet/pkg/finding"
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
	Peers []Input
	// Started, on a peer, means that it has been let start, though neither its Secret nor its Deployment may show yet.
	Started bool
	// Hold keeps the Function on the image and the broker settings that it has. Its own edits still apply.
	Hold bool
	// Mark is written with the move, if there is one.
	Mark rollout.Mark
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
	if problem := checkSpec(in); problem != nil {
		return Steps{}, &problem.Outcome
	}
	for _, check := range []func(Input) *status.Outcome{checkPackage, checkOwnership, checkSubscription} {
		if problem := check(in); problem != nil {
			return Steps{}, problem
		}
	}
	image, mark := chooseImage(in)
	holdsBroker := in.Hold && brokerBehind(in)
	if holdsBroker {
		in = withHeldBroker(in)
	}
	digest, secret, problem := planSecret(in)
	if problem != nil {
		return Steps{}, problem
	}
	if holdsBroker && secret == nil {
		// The file may be ahead of the pods, and only a slot lets them follow it.
		digest = cmp.Or(runningDigest(in), digest)
	}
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
	if held := HeldImage(in.Function, in.Deployment); held != "" && (in.Hold || !Behind(in)) {
		return held, nil
	}
	return in.Package.Image(), &in.Mark
}

// Problem is what stalls a Function, and the field that is at fault.
type Problem struct {
	status.Outcome
	Path string
}

// CheckAlone returns what stalls the Function whatever its Package and Deployment are, or nil.
func CheckAlone(in Input) *Problem {
	if problem := checkSpec(in); problem != nil {
		return problem
	}
	digest, _, problem := planSecret(in)
	if problem != nil {
		return &Problem{*problem, "spec.config"}
	}
	if _, err := desiredDeployment(in.Function, "image", digest); err != nil {
		return &Problem{status.Stalled(v1alpha1.ReasonInvalidPatch, "%v", err), cmp.Or(finding.In(err)[0].Path, "spec.patches")}
	}
	return nil
}

// checkSpec repeats rules of our schema, since upstream's may be the one installed.
func checkSpec(in Input) *Problem {
	invalid := func(path, format string, args ...any) *Problem {
		return &Problem{status.Stalled(v1alpha1.ReasonInvalidSpec, format, args...), path}
	}
	switch fn := in.Function; {
	case fn.PackageKey().Name == "":
		return invalid("spec.package", "The Function names no Package: set spec.package or spec.packageRef, and spec.module")
	case replicas(fn) < 0:
		return invalid("spec.replicas", "spec.replicas is %d: use 0 or more", replicas(fn))
	case slices.ContainsFunc(fn.Spec.Env, func(v corev1.EnvVar) bool { return v.Name == configVariable }):
		return invalid("spec.env", "spec.env sets %s, which points the runtime at its config: remove it", configVariable)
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
			return stall(reason, "%s %s exists and does not belong to this Function: delete it, or give the Function another name", kind,
				obj.GetName())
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
