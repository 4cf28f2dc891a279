package operator

import (
	"maps"

	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// Edited passes over updates that change only an object's status or finalizers.
var Edited = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	old, now := e.ObjectOld, e.ObjectNew
	// After a broken watch, a deletion and a creation arrive as one update, often with the same generation.
	return old.GetUID() != now.GetUID() || old.GetGeneration() != now.GetGeneration() ||
		!maps.Equal(old.GetAnnotations(), now.GetAnnotations()) || !maps.Equal(old.GetLabels(), now.GetLabels())
}}
