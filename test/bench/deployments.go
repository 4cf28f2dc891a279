package main

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

const sourceSecretManifest = `
metadata: {name: mail, labels: {quintet.dev/source: "true"}}
stringData: {MAIL_SERVER: smtp.example.com}
`

const appDeploymentManifest = `
metadata:
  name: %[1]s
  # Reloader finds its workloads by this annotation.
  annotations: {secret.reloader.stakater.com/reload: mail}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      containers:
        - {name: app, image: registry.example.com/shop:1, envFrom: [{secretRef: {name: %[2]s}}]}
`

const fromSystemEnvManifest = `
apiVersion: sys.bytetrade.io/v1alpha1
kind: AppEnv
metadata: {name: %[1]s, annotations: {quintet.dev/deliver-to: Deployment/%[1]s}}
appName: %[1]s
appOwner: alice
envs:
  - {envName: MAIL_SERVER, applyOnChange: true, valueFrom: {envName: HOST_%[2]s}}
  - {envName: LOG_LEVEL, value: info}
`

const fromSecretManifest = `
apiVersion: sys.bytetrade.io/v1alpha1
kind: AppEnv
metadata: {name: %[1]s, namespace: %[2]s, annotations: {quintet.dev/deliver-to: Deployment/%[1]s, quintet.dev/env-from: Secret/mail}}
appName: %[1]s
appOwner: alice
envs:
  - {envName: LOG_LEVEL, value: info}
`

var fromSystemEnv = toDeployments("appenv-systemenv", fromSystemEnvManifest,
	func(ctx context.Context, a *api, s set) error {
		return a.create(ctx, systemEnvResource.in(""), systemEnvManifest, s.name)
	}, appEnvs.change)

var fromSecret = toDeployments("appenv-secret", fromSecretManifest,
	func(ctx context.Context, a *api, s set) error {
		return a.create(ctx, secretResource.in(s.name), sourceSecretManifest)
	}, changeSecret)

// fromLargeSecret gives the fleet's Secret 1,000 KiB, in ten keys since a variable holds at most 128 KiB.
var fromLargeSecret = toDeployments("appenv-large", fromSecretManifest,
	func(ctx context.Context, a *api, s set) error {
		err := a.create(ctx, secretResource.in(s.name), sourceSecretManifest)
		for i := 0; i < 10 && s.size > 1; i++ {
			err = errors.Join(err, a.merge(ctx, secretResource.in(s.name, "mail"), `{"stringData":{"KEY%d":%q}}`, i, strings.Repeat(fmt.Sprint(i), 100<<10)))
		}
		return err
	}, changeSecret)

func changeSecret(ctx context.Context, a *api, s set) error {
	return a.merge(ctx, secretResource.in(s.name, "mail"), `{"stringData":{"MAIL_SERVER":%q}}`, newHost)
}

func restartedOnce(o object) bool { return o.get("metadata", "generation") == "2" }

func restartAll(ctx context.Context, a *api, s set) error {
	return each(ctx, s.size, func(i int) error {
		return a.patch(ctx, types.MergePatchType, deploymentResource.in(s.name, s.item(i)),
			`{"spec":{"template":{"metadata":{"annotations":{"restarted":"%d"}}}}}`, unique())
	})
}

// toDeployments changes a value for which plain Deployments are restarted.
func toDeployments(scenario, appEnv string, createSource, change func(context.Context, *api, set) error) workload {
	return workload{
		scenario: scenario,
		operator: "appenv",
		targets:  []resource{deploymentResource, secretResource},
		populate: func(ctx context.Context, a *api, s set) error {
			return errors.Join(a.createNamespace(ctx, s.name), createSource(ctx, a, s), each(ctx, s.size, func(i int) error {
				return errors.Join(
					a.create(ctx, deploymentResource.in(s.name), appDeploymentManifest, s.item(i), s.item(i)+"-env"),
					a.create(ctx, appEnvResource.in(s.name), appEnv, s.item(i), s.name),
				)
			}))
		},
		change: change,
		floor:  restartAll,
		after: func(ctx context.Context, a *api, sets []set) error {
			outdated := func(o object) bool {
				return strings.HasSuffix(o.name(), "-env") && o.get("data", "MAIL_SERVER") != base64.StdEncoding.EncodeToString([]byte(newHost))
			}
			if err := a.expect(ctx, secretResource, 0, outdated); err != nil {
				return fmt.Errorf("look for Secrets with the old value: %w", err)
			}
			return a.expect(ctx, deploymentResource, total(sets), restartedOnce)
		},
	}
}
