package faults

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const systemEnv = `
apiVersion: sys.bytetrade.io/v1alpha1
kind: SystemEnv
metadata: {name: $run, annotations: {quintet.dev/max-in-flight: "2"}}
envName: SMTP_HOST
value: first`

var appenvArgs = []string{"--settle=30ms", "--restart-interval=0", noSoak}

func setSystemEnv(r *run, value string) { r.patch("SystemEnv/$run", "value: %s", value) }

var readers = forFleet(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: app, image: app, envFrom: [{secretRef: {name: %[1]s-env}}]}]}`)

var workloadRollout = &story{
	name: "appenv-workloads", operator: "appenv", args: appenvArgs,
	sources: []string{"systemenvs"}, targets: []string{"secrets", "deployments"},
	midway: "restart Deployment/a: second",
	payload: func(r *run, deployment *unstructured.Unstructured) string {
		return fmt.Sprint(secretValue(r.objects["Secret/"+deployment.GetName()+"-env"], "MAIL"))
	},
	acts: append([]act{{
		name: "create the value and the workloads",
		do: func(r *run) {
			r.apply(systemEnv)
			r.apply(readers)
		},
		until: func(r *run) bool { return r.ready("SystemEnv/$run") },
	}, {
		name: "create the AppEnvs",
		do: func(r *run) {
			r.apply(forFleet(`
apiVersion: sys.bytetrade.io/v1alpha1
kind: AppEnv
metadata: {name: %[1]s, labels: {quintet.dev/wave: "%[2]d"}, annotations: {quintet.dev/deliver-to: Deployment/%[1]s}}
appName: %[1]s
appOwner: platform
envs: [{envName: MAIL, applyOnChange: true, valueFrom: {envName: SMTP_HOST}}]`))
		},
		until: allHealthy("SystemEnv/$run", "AppEnv/%s"),
	}}, stagedActs("SystemEnv/$run", "restart Deployment/%s: %s", "", setSystemEnv, allReady("AppEnv/%s"))...),
}

var secretRollout = &story{
	name: "appenv-secret", operator: "appenv", args: appenvArgs,
	sources: []string{"secrets"}, targets: []string{"deployments"},
	midway: workloadRollout.midway, payload: workloadRollout.payload,
	acts: append([]act{{
		name: "create the Secret and the workloads",
		do: func(r *run) {
			r.apply(`
apiVersion: v1
kind: Secret
metadata: {name: mail, labels: {quintet.dev/source: "true"}, annotations: {quintet.dev/max-in-flight: "2"}}
stringData: {MAIL: first}`)
			r.apply(readers)
		},
		until: func(r *run) bool { return r.ready("Secret/mail") },
	}, {
		name: "create the AppEnvs",
		do: func(r *run) {
			r.apply(forFleet(`
apiVersion: sys.bytetrade.io/v1alpha1
kind: AppEnv
metadata:
  name: %[1]s
  labels: {quintet.dev/wave: "%[2]d"}
  annotations: {quintet.dev/deliver-to: Deployment/%[1]s, quintet.dev/env-from: Secret/mail}
appName: %[1]s
appOwner: platform`))
		},
		until: allHealthy("Secret/mail", "AppEnv/%s"),
	}}, stagedActs("Secret/mail", "restart Deployment/%s: %s", "", func(r *run, value string) {
		r.patch("Secret/mail", "stringData: {MAIL: %s}", value)
	}, allReady("AppEnv/%s"))...),
}

var olaresRollout = &story{
	name: "appenv-olares", operator: "appenv", args: appenvArgs,
	sources: []string{"systemenvs"}, targets: []string{"applicationmanagers"},
	midway: "apply ApplicationManager/$run-a: second",
	payload: func(r *run, manager *unstructured.Unstructured) string {
		return field(r.objects["AppEnv/"+strings.TrimPrefix(manager.GetName(), r.id+"-")], "envs", "value")
	},
	acts: append([]act{{
		name: "create the value and the managers",
		do: func(r *run) {
			r.apply(systemEnv)
			r.apply(forFleet(`
apiVersion: app.bytetrade.io/v1alpha1
kind: ApplicationManager
metadata: {name: $run-%[1]s}
spec: {appName: %[1]s, appNamespace: $run, appOwner: demo, opType: install}
status: {state: running, opType: install, opGeneration: 1}`))
		},
		until: func(r *run) bool { return r.ready("SystemEnv/$run") },
	}, {
		name: "create the AppEnvs",
		do: func(r *run) {
			r.apply(forFleet(`
apiVersion: sys.bytetrade.io/v1alpha1
kind: AppEnv
metadata: {name: %[1]s, labels: {quintet.dev/wave: "%[2]d"}}
appName: %[1]s
appOwner: demo
envs: [{envName: MAIL, value: first, applyOnChange: true, valueFrom: {envName: SMTP_HOST, status: synced}}]`))
		},
		until: allHealthy("SystemEnv/$run", "AppEnv/%s"),
	}}, stagedActs("SystemEnv/$run", "apply ApplicationManager/$run-%s: %s", "", setSystemEnv, allReady("AppEnv/%s"))...),
}
