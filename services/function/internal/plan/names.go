// Package plan holds the operator's decisions, as pure functions.
package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

const (
	// NamePrefix starts the name of every generated object.
	NamePrefix = "function-"
	// SecretSuffix ends the name of a config Secret.
	SecretSuffix = "-config"
)

// DeploymentName is the name of the Function's Deployment.
func DeploymentName(fn *v1alpha1.Function) string {
	return fit(NamePrefix+fn.Name, validation.DNS1123SubdomainMaxLength)
}

// SecretName is the name of the Secret that holds the Function's config file.
func SecretName(fn *v1alpha1.Function) string {
	return fit(NamePrefix+fn.Name+SecretSuffix, validation.DNS1123SubdomainMaxLength)
}

func functionLabel(fn *v1alpha1.Function) string {
	return fit(fn.Name, validation.LabelValueMaxLength)
}

// packageLabel spells the reference in the form that the Function uses.
func packageLabel(fn *v1alpha1.Function) string {
	key := fn.PackageKey()
	value := key.Name
	if fn.UsesPackageRef() {
		value = key.Namespace + "." + key.Name
	}
	return fit(value, validation.LabelValueMaxLength)
}

// fit keeps a name that is short enough, and otherwise ends it in a hash of the whole.
func fit(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	suffix := "-" + hex.EncodeToString(sum[:6])
	return strings.TrimRight(name[:limit-len(suffix)], ".-") + suffix
}

func ownedBy(fn *v1alpha1.Function) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(fn, v1alpha1.GroupVersion.WithKind("Function"))}
}
