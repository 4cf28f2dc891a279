package plan

import (
	"encoding/json"
	"fmt"

	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
)

// The keys of a revision's data, which is a stored format.
const (
	releaseKey      = "release"
	chartVersionKey = "chartVersion"
)

// releaseOf points into a definition of either kind.
func releaseOf(obj v1alpha1.Definition) any {
	if older, ok := obj.(*v1alpha1.CozystackResourceDefinition); ok {
		return &older.Spec.Release
	}
	return &obj.(*v1alpha1.ApplicationDefinition).Spec.Release
}

// revisionOf takes all of spec.release, since its other settings may suit only its chart.
func revisionOf(d *Definition) history.Data {
	release, _ := json.Marshal(releaseOf(d.Object)) // it came from JSON
	return history.Data{releaseKey: release, chartVersionKey: []byte(d.pinnedVersion())}
}

// Restore gives a definition the spec.release and the chart version of a revision.
func Restore(obj v1alpha1.Definition, revision history.Data) error {
	switch obj := obj.(type) {
	case *v1alpha1.ApplicationDefinition:
		obj.Spec.Release = v1alpha1.ApplicationRelease{}
	case *v1alpha1.CozystackResourceDefinition:
		obj.Spec.Release = v1alpha1.ResourceRelease{}
	}
	annotations := obj.GetAnnotations()
	delete(annotations, v1alpha1.ChartVersionAnnotation)
	if version := string(revision[chartVersionKey]); version != "" {
		if annotations == nil {
			annotations = map[string]string{}
		}
		annotations[v1alpha1.ChartVersionAnnotation] = version
	}
	obj.SetAnnotations(annotations)
	if err := json.Unmarshal(revision[releaseKey], releaseOf(obj)); err != nil {
		return fmt.Errorf("read spec.release of an earlier revision: %w", err)
	}
	return nil
}

// At returns what the definition would write at a revision. It still claims the releases that it does now.
func (d *Definition) At(revision history.Data) (*Definition, error) {
	if revision.Equal(d.Revision) {
		return d, nil
	}
	obj := d.Object.DeepCopyObject().(v1alpha1.Definition)
	err := Restore(obj, revision)
	earlier := Decode(obj)
	earlier.Desired, earlier.PinByDefault = "before "+earlier.Desired, d.PinByDefault
	return earlier, err
}

// CanReturnTo is false for a revision that left each release its own version, if the present one has replaced those.
func (d *Definition) CanReturnTo(revision history.Data) bool {
	return d.pinnedVersion() == "" || len(revision[chartVersionKey]) > 0
}
