package diff

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// immutable lists, by kind, the fields that the API server's validation keeps from changing.
var immutable = map[string][]string{
	"Deployment.apps":  {"spec.selector"},
	"DaemonSet.apps":   {"spec.selector"},
	"ReplicaSet.apps":  {"spec.selector"},
	"StatefulSet.apps": {"spec.selector", "spec.serviceName", "spec.volumeClaimTemplates", "spec.podManagementPolicy"},
	"Job.batch":        {"spec.selector", "spec.template", "spec.completionMode", "spec.podFailurePolicy"},
	"Service":          {"spec.clusterIP"},
	"Secret":           {"type"},
	"PersistentVolumeClaim": {
		"spec.accessModes", "spec.storageClassName", "spec.volumeMode", "spec.volumeName", "spec.selector", "spec.dataSource",
	},
	"PersistentVolume":                              {"spec.csi", "spec.hostPath", "spec.local", "spec.nfs", "spec.volumeMode"},
	"RoleBinding.rbac.authorization.k8s.io":         {"roleRef"},
	"ClusterRoleBinding.rbac.authorization.k8s.io":  {"roleRef"},
	"StorageClass.storage.k8s.io":                   {"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"},
	"PriorityClass.scheduling.k8s.io":               {"value", "preemptionPolicy"},
	"IngressClass.networking.k8s.io":                {"spec.controller"},
	"CustomResourceDefinition.apiextensions.k8s.io": {"spec.scope", "spec.names.kind"},
}

func immutableFields(o Object) []string {
	kind := o.GroupKind().String()
	switch {
	case o.IsHook(): // Helm deletes a hook and creates it again
		return nil
	case o.Body["immutable"] == true && (kind == "ConfigMap" || kind == "Secret"):
		return []string{"immutable", "type", "data", "binaryData", "stringData"}
	}
	return immutable[kind]
}

// defaults are what the API server puts into an immutable field that is left out, by the field's own name.
var defaults = map[string]string{
	"apiVersion": "v1", "kind": "PersistentVolumeClaim", "volumeMode": "Filesystem", "phase": "Pending", "volumeName": "",
	"podManagementPolicy": "OrderedReady", "serviceName": "", "type": "Opaque", "apiGroup": "rbac.authorization.k8s.io",
	"completionMode": "NonIndexed", "dnsPolicy": "ClusterFirst", "protocol": "TCP", "reclaimPolicy": "Delete",
	"volumeBindingMode": "Immediate", "preemptionPolicy": "PreemptLowerPriority",
}

// storedAlike reports whether the API server makes the same of two spellings of a field.
func storedAlike(path string, from, to any) bool {
	name := path[strings.LastIndex(path, ".")+1:]
	stored := func(value any) string {
		text := fmt.Sprint(value)
		if fallback, has := defaults[name]; has && (value == nil || value == "") {
			return fallback
		}
		if amount, err := resource.ParseQuantity(text); err == nil && strings.Contains(path, ".resources.") {
			return fmt.Sprint(amount.MilliValue())
		}
		if text == "map[]" || text == "[]" {
			return fmt.Sprint(nil)
		}
		return text
	}
	// A Service keeps its address if an update names none.
	return stored(from) == stored(to) || (path == ".spec.clusterIP" && (to == nil || to == ""))
}

// Refused reports whether the field at a change's Path also differs from the live object, whose value the server may have chosen.
func Refused(live, next Object, path string) bool {
	return slices.ContainsFunc(Fields(live, next), func(change Change) bool {
		// A claim that has no class yet may be given one.
		unset := change.Path == ".spec.storageClassName" && change.From == ""
		return change.Immutable && !unset && (within(change.Path, path) || within(path, change.Path))
	})
}
