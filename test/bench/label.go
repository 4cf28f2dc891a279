package main

import (
	"context"
	"errors"
)

// The operator looks only for the binding. The policy itself acts on pods, and here there are none.
const bindingManifest = `
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: quintet-revisions}
spec: {policyName: quintet-revisions}
`

const labelledSecretManifest = `
metadata: {name: mail, labels: {quintet.dev/staged: "true"}, annotations: {quintet.dev/max-in-flight: unlimited}}
stringData: {MAIL_SERVER: smtp.example.com}
`

var (
	bindingResource = resource{"/apis/admissionregistration.k8s.io/v1beta1", "mutatingadmissionpolicybindings"}

	byLabel       = labelled("appenv-label")
	byLabelAtOnce = labelled("appenv-label-at-once", "--settle=0s")
)

// labelled changes a Secret that Deployments read directly.
func labelled(scenario string, args ...string) workload {
	return workload{
		scenario: scenario, operator: "appenv", args: args, targets: []resource{deploymentResource},
		surround: func(ctx context.Context, c *cluster) error {
			return c.admin.create(ctx, bindingResource.in(""), bindingManifest)
		},
		populate: func(ctx context.Context, a *api, s set) error {
			return errors.Join(a.createNamespace(ctx, s.name), a.create(ctx, secretResource.in(s.name), labelledSecretManifest),
				each(ctx, s.size, func(i int) error {
					return a.create(ctx, deploymentResource.in(s.name), appDeploymentManifest, s.item(i), "mail")
				}))
		},
		change: changeSecret, floor: restartAll,
		after: func(ctx context.Context, a *api, sets []set) error {
			return a.expect(ctx, deploymentResource, total(sets), restartedOnce)
		},
	}
}

// stagedByLabel does not count generations, since the removal of a mark makes one too.
func stagedByLabel() workload {
	w := byLabel
	w.after = func(ctx context.Context, a *api, sets []set) error {
		return a.expect(ctx, deploymentResource, total(sets), hasNewTemplate)
	}
	return w
}

func hasNewTemplate(o object) bool { return o.get("spec", "template", "metadata", "annotations") != "" }
