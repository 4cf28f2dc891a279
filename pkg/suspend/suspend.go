// Package suspend reads the annotation that tells every operator to leave an object alone.
package suspend

// Annotation, set to "true", stops all changes to an object and on its behalf. Deletion still proceeds.
const Annotation = "quintet.dev/suspend"

// Requested reports whether obj is suspended.
func Requested(obj interface{ GetAnnotations() map[string]string }) bool {
	return obj.GetAnnotations()[Annotation] == "true"
}
