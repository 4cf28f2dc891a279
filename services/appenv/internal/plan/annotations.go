package plan

import (
	"encoding/json"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/rollout"
)

// Annotations in which the operator keeps its memory. They are a stored format.
const (
	RevisionAnnotation      = "quintet.dev/revision"
	OwedAnnotation          = "quintet.dev/restarts-owed"
	RestartOnAnnotation     = "quintet.dev/restart-on"
	TakenAnnotation         = "quintet.dev/taken-from"
	BurstRefilledAnnotation = "quintet.dev/burst-refilled-at"
)

// RecordOf reads a record from an object's annotations.
func RecordOf(obj metav1.Object) Record {
	annotations := obj.GetAnnotations()
	list := func(key string) []string {
		return strings.FieldsFunc(annotations[key], func(r rune) bool { return r == ',' })
	}
	var taken map[string][]string
	if text := annotations[TakenAnnotation]; text != "" && json.Unmarshal([]byte(text), &taken) != nil {
		taken = nil // the next delivery writes it again
	}
	return Record{
		Revision: annotations[RevisionAnnotation], Owed: list(OwedAnnotation), RestartOn: list(RestartOnAnnotation),
		Mark: rollout.MarkOf(obj), Taken: taken,
	}
}

// Apply makes the object's annotations say r.
func (r Record) Apply(obj metav1.Object) {
	r.Mark.Apply(obj)
	annotations := obj.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	var taken []byte
	if len(r.Taken) > 0 {
		taken, _ = json.Marshal(r.Taken) // it holds only strings
	}
	for key, value := range map[string]string{
		TakenAnnotation:     string(taken),
		RevisionAnnotation:  r.Revision,
		OwedAnnotation:      strings.Join(r.Owed, ","),
		RestartOnAnnotation: strings.Join(r.RestartOn, ","),
	} {
		annotations[key] = value
		if value == "" {
			delete(annotations, key)
		}
	}
	obj.SetAnnotations(annotations)
}

// BurstRefilledAt reads a target's rate limit. A damaged one reads as unused.
func BurstRefilledAt(target metav1.Object) time.Time {
	at, _ := time.Parse(time.RFC3339Nano, target.GetAnnotations()[BurstRefilledAnnotation])
	return at
}
