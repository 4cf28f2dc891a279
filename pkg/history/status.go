package history

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Status is the progress of a Secret or ConfigMap.
type Status struct {
	// ObservedVersion is the source's resourceVersion that it describes.
	ObservedVersion string             `json:"observedVersion"`
	Conditions      []metav1.Condition `json:"conditions"`
	Rollout         Counts             `json:"rollout"`
}

// Counts is the progress of a rollout, for a source's status.
type Counts struct {
	// Total is the number of targets.
	// +optional
	Total int32 `json:"total"`
	// Moved is the number of targets that hold the current value.
	// +optional
	Moved int32 `json:"moved"`
	// Healthy is the number of moved targets that work with it.
	// +optional
	Healthy int32 `json:"healthy"`
	// Failed is the number of moved targets that report a failure or timed out.
	// +optional
	Failed int32 `json:"failed"`
	// Waiting is the number of targets that have yet to move.
	// +optional
	Waiting int32 `json:"waiting"`
	// Skipped is the number of targets that do not move because they are suspended or stalled.
	// +optional
	Skipped int32 `json:"skipped,omitempty"`
	// Soaking is the number of moved targets that work, and must go on doing so before the next ones move.
	// +optional
	Soaking int32 `json:"soaking,omitempty"`
}

// DeepCopyInto copies the counts into out.
func (c *Counts) DeepCopyInto(out *Counts) { *out = *c }

// DeepCopy returns a copy of the counts.
func (c *Counts) DeepCopy() *Counts {
	if c == nil {
		return nil
	}
	out := *c
	return &out
}
