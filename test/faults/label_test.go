package faults

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// policyBinding lets the operator roll back. There are no pods here, so the policy itself would have nothing to do.
const policyBinding = `
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: quintet-revisions}
spec: {policyName: quintet-revisions}`

// revisionsOf returns the copies that a Namespace lists or, given the path to its template, that a workload asks for.
func revisionsOf(obj *unstructured.Unstructured, path ...string) string {
	return field(obj, append(path, "metadata", "annotations", "quintet.dev/revisions")...)
}

func noMarks(r *run) bool {
	return !slices.ContainsFunc(fleet, func(name string) bool { return r.objects["Deployment/"+name].GetLabels()["quintet.dev/moved-at"] != "" })
}

var labelRollout = &story{
	name: "appenv-label", operator: "appenv", args: appenvArgs,
	sources: []string{"secrets"}, targets: []string{"deployments", "namespaces"},
	midway: workloadRollout.midway,
	payload: func(r *run, deployment *unstructured.Unstructured) string {
		copied := strings.TrimPrefix(revisionsOf(deployment, "spec", "template"), "Secret.db=")
		if !strings.Contains(revisionsOf(r.objects["Namespace/$run"]), " "+copied+"=") {
			return "a copy that the policy would ignore"
		}
		return fmt.Sprint(secretValue(r.objects["Secret/"+copied], "PASSWORD"))
	},
	acts: append([]act{{
		name: "create the workloads",
		do: func(r *run) {
			r.apply(forFleet(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, labels: {quintet.dev/wave: "%[2]d"}}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: app, image: app, envFrom: [{secretRef: {name: db}}]}]}`))
		},
	}, {
		name: "create the Secret",
		do: func(r *run) {
			r.apply(`
apiVersion: v1
kind: Secret
metadata:
  name: db
  labels: {quintet.dev/staged: "true"}
  annotations: {quintet.dev/max-in-flight: "2", quintet.dev/on-failure: halt}
stringData: {PASSWORD: first}`)
		},
		until: func(r *run) bool {
			return r.ready("Secret/db") && field(r.withStatus("Secret/db"), "status", "rollout", "healthy") == fmt.Sprint(len(fleet))
		},
	}}, stagedActs("Secret/db", "restart Deployment/%s: %s", "", func(r *run, value string) {
		r.patch("Secret/db", "stringData: {PASSWORD: %s}", value)
	}, noMarks)...),
}
