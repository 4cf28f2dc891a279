// Package staged runs the label quintet.dev/staged on a Secret or ConfigMap. It describes the workloads that read a
// source to that source's rollout, moves them when it is their turn, and keeps each namespace's copies and list.
package staged

// +kubebuilder:rbac:groups="",resources=namespaces,verbs=patch
// +kubebuilder:rbac:groups="",resources=secrets;configmaps,verbs=delete
// +kubebuilder:rbac:groups="",resources=serviceaccounts,verbs=list;watch
// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=mutatingadmissionpolicybindings,resourceNames=quintet-revisions,verbs=list;watch
