package rollout

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/finding"
)

// Defaults are an operator's settings, by annotation, for the sources that do not have their own.
type Defaults map[string]string

// Bind adds --default-max-in-flight and the others.
func (d Defaults) Bind(flags *flag.FlagSet) {
	for _, setting := range Settings {
		if !setting.HasDefault {
			continue
		}
		usage := fmt.Sprintf("For sources without the annotation %s: %s.", setting.Annotation, setting.want)
		flags.Var(defaultFlag{d, setting}, "default-"+strings.TrimPrefix(setting.Annotation, "quintet.dev/"), usage)
	}
}

// defaultFlag can be read back, which is how a preview learns an operator's defaults.
type defaultFlag struct {
	defaults Defaults
	setting  Setting
}

func (f defaultFlag) String() string { return f.defaults[f.setting.Annotation] }

func (f defaultFlag) Set(value string) error {
	if !f.setting.parse(&Policy{}, value) {
		return fmt.Errorf("use %s", f.setting.want)
	}
	f.defaults[f.setting.Annotation] = value
	return nil
}

// Apply gives a source the defaults that hold for it as annotations, for a preview that knows nothing of the
// operator's flags.
func (d Defaults) Apply(source metav1.Object) {
	if len(d) == 0 {
		return
	}
	annotations := maps.Clone(d)
	maps.DeleteFunc(annotations, func(key, value string) bool { return !defaultHolds(source, key, value) })
	maps.Copy(annotations, source.GetAnnotations())
	source.SetAnnotations(annotations)
}

// defaultHolds leaves out the defaults that the label replaces, and those that only repeat what holds anyway. As a
// source's own annotations, these would turn staging on or off.
func defaultHolds(source metav1.Object, key, value string) bool {
	if key == MaxInFlightAnnotation || key == OnFailureAnnotation {
		return source.GetLabels()[StagedLabel] != "true" && value != Unlimited && value != "halt"
	}
	return true
}

// Fragile warns of the settings that kubectl has put on an object from Git. Flux's kustomize-controller removes
// whatever a kubectl field manager has set, and the loss of max-in-flight lifts a halt.
func Fragile(source metav1.Object) []finding.Finding {
	if source.GetLabels()["kustomize.toolkit.fluxcd.io/name"] == "" || source.GetAnnotations()["kustomize.toolkit.fluxcd.io/ssa"] != "" {
		return nil
	}
	var warnings []finding.Finding
	for _, key := range slices.Sorted(maps.Keys(source.GetAnnotations())) {
		// These three have done their work once the operator has seen them.
		if !strings.HasPrefix(key, "quintet.dev/") || key == ApprovedAnnotation || key == RetryAnnotation || key == PromotedAnnotation {
			continue
		}
		owners := Managers(source, key)
		if len(owners) > 0 && !slices.ContainsFunc(owners, func(owner string) bool { return !strings.HasPrefix(owner, "kubectl") }) {
			warning := finding.At(finding.Annotation(key),
				"annotation %s was set with kubectl, so Flux removes it at its next apply: put it in the manifest in Git", key)
			warning.Warning = true
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// Managers returns the field managers that own a field with any of the names, the one that wrote last at the end.
func Managers(obj metav1.Object, names ...string) []string {
	entries := slices.DeleteFunc(slices.Clone(obj.GetManagedFields()), func(entry metav1.ManagedFieldsEntry) bool {
		if entry.Subresource != "" || entry.FieldsV1 == nil || entry.Time == nil {
			return true
		}
		owned, _ := entry.FieldsV1.MarshalJSON() // it is JSON already
		return !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(string(owned), `"f:`+name+`"`) })
	})
	slices.SortStableFunc(entries, func(a, b metav1.ManagedFieldsEntry) int { return a.Time.Compare(b.Time.Time) })
	managers := make([]string, len(entries))
	for i, entry := range entries {
		managers[i] = entry.Manager
	}
	return managers
}
