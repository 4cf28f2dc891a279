package e2e

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/fluxcd/pkg/apis/kustomize"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// withFiles publishes version 1.0.0 of the chart with one Deployment and the given files, and returns its application.
func (s *groupStory) withFiles(name string, files map[string]string) appgroup.Application {
	all := maps.Clone(workloadChart)
	maps.Copy(all, files)
	s.charts.Add(chartserver.Build(s, name, "1.0.0", all))
	return s.published(name, "1.0.0")
}

// slowHook takes about the given seconds, since the Job controller starts its pods one a second.
func slowHook(event string, seconds int) string {
	return fmt.Sprintf(`
apiVersion: batch/v1
kind: Job
metadata: {name: {{ .Chart.Name }}-%[1]s, annotations: {helm.sh/hook: %[1]s}}
spec: {completions: %[2]d, template: {spec: {restartPolicy: Never, containers: [{name: main, image: hook}]}}}
`, event, seconds)
}

// It is not parallel, since it fills Flux's workers and shortens the operator's grace.
func TestGroupGivesFluxTheTimeThatItTakes(t *testing.T) {
	operator := needs(t, "appgroup")
	require.NoError(t, operator.Install(t.Context(), "--set=stepGrace=0s"))
	t.Cleanup(func() { require.NoError(t, operator.Install(context.Background())) })

	// Ten releases take three turns of four workers, and one of them has three operations.
	s := newGroupStory(t)
	var apps []appgroup.Application
	for i := range 10 {
		hooks := map[string]string{"templates/before.yaml": slowHook("pre-install", 5)}
		if i == 0 {
			hooks["templates/after.yaml"] = slowHook("post-install", 5) + "---" +
				strings.Replace(slowHook("post-install", 5), "-post-install", "-last", 1)
		}
		apps = append(apps, s.withFiles(fmt.Sprint("app", i), hooks))
		apps[i].Spec.Release.Timeout = "14s"
	}
	s.set(apps...)
	s.settles(status.StateReady)
	assert.Len(t, s.images(), 10)
}

func TestGroupNeverInstallsANamesakesChart(t *testing.T) {
	t.Parallel()
	skipIfLockedDown(t, "it starts with shared sources")
	s := newGroupStory(t)
	first, second := s.app("cache", "1.0.0"), s.app("redis", "1.0.0")
	first.Spec.Release.ReleaseName, second.Spec.Release.TargetNamespace = "staging-redis", s.name+"-staging"
	s.set(first, second)
	assert.Contains(t, s.settles(status.StateStalled), "one HelmChart")
	assert.Empty(t, s.images())

	s.set(first)
	s.settles(status.StateReady)
	_, err := box.Kubectl(t.Context(), "patch", "ag", s.name, "--type=merge",
		`--patch={"spec":{"sourcePlacement":"ReleaseNamespace"}}`)
	require.NoError(t, err)
	s.settles(status.StateReady)
	s.set(first, second)
	s.settles(status.StateReady)
	assert.Equal(t, []string{"cache:1.0.0"}, s.images())
	assert.Equal(t, 1, s.release("staging-redis").Status.History[0].Version, "moving its source did not touch the release")
	_, err = box.Kubectl(t.Context(), "get", "deployment", "redis", "--namespace", s.name+"-staging")
	assert.NoError(t, err)
}

func TestGroupKeepsAVolumeThroughANewChartAndItsNamespaceForEver(t *testing.T) {
	t.Parallel()
	s := newGroupStory(t)
	files := map[string]string{"templates/claim.yaml": `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
  spec: {storageClassName: simulated, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`}
	uid := func(object string) string {
		output, err := box.Kubectl(t.Context(), "get", object, "--namespace", s.name, "--output=jsonpath={.metadata.uid}")
		require.NoError(t, err)
		return output
	}
	s.set(s.withFiles("db", files))
	s.settles(status.StateReady)
	claim, next := uid("pvc/data"), s.withFiles("db-ha", files)
	next.Name = "db"
	s.set(next)
	s.settles(status.StateReady)
	assert.Equal(t, []string{"db-ha:1.0.0"}, s.images())
	assert.Equal(t, claim, uid("pvc/data"))

	apply(t, `{apiVersion: v1, kind: Secret, metadata: {name: theirs, namespace: %s}}`, s.name)
	s.remove()
	namespace := &corev1.Namespace{}
	require.NoError(t, box.Client.Get(t.Context(), client.ObjectKey{Name: s.name}, namespace))
	assert.Nil(t, namespace.DeletionTimestamp)
	assert.NotEmpty(t, uid("secret/theirs"))
}

func TestGroupDoesNotRepeatAValueThatFluxQuotes(t *testing.T) {
	t.Parallel()
	s := newGroupStory(t)
	app := s.app("web", "1.0.0")
	s.set(app)
	s.settles(status.StateReady)
	apply(t, `{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: %s}, stringData: {password: "x,half"}}`, s.name)
	app.Spec.Release.Timeout = "2s"
	app.Spec.Release.ValuesFrom = &[]helmv2.ValuesReference{{Kind: "Secret", Name: "login", ValuesKey: "password", TargetPath: "password"}}
	s.set(app)
	s.says("ValuesError")
	assert.Contains(t, fmt.Sprint(s.release("web").Status.Conditions), "half")

	command := regexp.MustCompile(`kubectl (events [^)]+)\)`).FindStringSubmatch(s.rolledBack())
	require.NotNil(t, command)
	s.awaitEvent(appgroup.EventError, "ValuesError")
	history, err := box.Kubectl(t.Context(), "get", "configmaps", "--namespace", sandbox.Namespace, "--output=yaml")
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprint(s.group.Status, env.Events(t, s.group), s.record(), history), "half")
	if box.RealFlux {
		events, err := box.Kubectl(t.Context(), strings.Fields(command[1])...)
		require.NoError(t, err)
		assert.Contains(t, events, "half")
	}
}

func TestGroupLogsInToAnIndexThatSpellsOutTheDefaultPort(t *testing.T) {
	t.Parallel()
	const host = "127.0.0.80"
	listener, err := net.Listen("tcp", host+":80")
	if err != nil {
		t.Skipf("this test needs port 80 on loopback: %v", err)
	}
	s := newGroupStory(t)
	archive := chartserver.Build(t, "web", "1.0.0", workloadChart)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if _, password, _ := req.BasicAuth(); password != "secret" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if req.URL.Path == "/web.tgz" {
			_, _ = w.Write(archive)
		} else {
			fmt.Fprintf(w, `{apiVersion: v1, entries: {web: [{apiVersion: v2, name: web, version: 1.0.0, urls: ["http://%s:80/web.tgz"]}]}}`, host)
		}
	})}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()
	prepareTenant(t, s.name, sandbox.DefaultFluxAccount)
	apply(t, `{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: %s}, stringData: {username: me, password: secret}}`, s.name)
	app := s.published("web", "1.0.0")
	app.Spec.Chart.URL, app.Spec.Chart.AuthSecretRef = "http://"+host, &corev1.ObjectReference{Namespace: s.name, Name: "login"}
	app.Spec.Release.Timeout = "30s"
	s.set(app)
	s.settles(status.StateReady)
}

func TestGroupFailsAStepWhoseHelmTestFails(t *testing.T) {
	t.Parallel()
	s := newGroupStory(t)
	app := s.withFiles("web", map[string]string{"templates/test.yaml": `
apiVersion: v1
kind: Pod
metadata: {name: check, annotations: {helm.sh/hook: test}}
spec: {restartPolicy: Never, containers: [{name: main, image: {{ .Values.check | default "check" }} }]}
`})
	app.Spec.Release.Test = &appgroup.Test{Enable: true, Timeout: "1m"}
	s.set(app)
	s.settles(status.StateReady)
	app = failingApp(app, map[string]any{"check": "broken", "image": "new"})
	app.Spec.Release.Timeout = ""
	s.set(app)
	assert.Contains(t, s.rolledBack(), "Helm test failed")
	assert.Equal(t, []string{"web:1.0.0"}, s.images())
}

func TestGroupOfATenant(t *testing.T) {
	t.Parallel()
	s := newGroupStory(t)
	prepareTenant(t, s.name, "deployer")
	apply(t, `{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: %s}, stringData: {values.yaml: "db: {password: hunter2}"}}`, s.name)
	app := s.withFiles("shop", map[string]string{
		"charts/db/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}",
		"charts/db/templates/db.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: db},
  data: {password: {{ required "a password" .Values.password }} } }`,
		"templates/role.yaml": `{{ if .Values.greedy }}
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: {{ .Release.Namespace }} } }{{ end }}`,
	})
	app.Spec.Subcharts = []appgroup.Subchart{{Name: "db"}}
	app.Spec.Release.ServiceAccountName, app.Spec.Release.ValuesFrom = "deployer", &[]helmv2.ValuesReference{{Kind: "Secret",
		Name: "login"}}
	app.Spec.Release.PostRenderers = &[]helmv2.PostRenderer{
		{Kustomize: &helmv2.Kustomize{Images: []kustomize.Image{{Name: "shop", NewTag: "patched"}}}},
	}
	s.group.Spec.SourcePlacement = appgroup.ReleaseNamespaceSources
	s.set(app)
	s.settles(status.StateReady)
	password, err := box.Kubectl(t.Context(), "get", "configmap", "db", "--namespace", s.name, "--output=jsonpath={.data.password}")
	require.NoError(t, err)
	assert.Equal(t, "hunter2", password)
	assert.Equal(t, s.name, s.release("shop").Spec.Chart.Spec.SourceRef.Namespace)
	if box.RealFlux {
		assert.Equal(t, []string{"shop:patched"}, s.images())
	}
	assert.NotContains(t, s.record(), "hunter2")

	t.Log("Helm has only the account's rights")
	_, err = box.Kubectl(t.Context(), "patch", "ag", s.name, "--type=merge", `--patch={"spec":{"remediation":"None"}}`)
	require.NoError(t, err)
	s.set(failingApp(app, map[string]any{"greedy": true}))
	s.settles(status.StateStalled)
	assert.Contains(t, fmt.Sprint(s.release("shop").Status.Conditions), "system:serviceaccount:"+s.name+":deployer")

	s.remove()
	testenv.Eventually(t, func(c *assert.CollectT) {
		var secrets corev1.SecretList
		require.NoError(c, box.Client.List(t.Context(), &secrets, client.MatchingLabels{appgroup.OwnerLabel: s.name}))
		assert.Empty(c, secrets.Items)
	})
}

// record returns the JSON of the group's record.
func (s *groupStory) record() string {
	var secrets corev1.SecretList
	require.NoError(s, box.Client.List(s.Context(), &secrets,
		client.MatchingLabels{appgroup.OwnerLabel: s.name}, client.MatchingFields{"type": "quintet.dev/appgroup-record"}))
	require.Len(s, secrets.Items, 1)
	decoder, err := zstd.NewReader(nil)
	require.NoError(s, err)
	defer decoder.Close()
	text, err := decoder.DecodeAll(secrets.Items[0].Data["record.json.zst"], nil)
	require.NoError(s, err)
	return string(text)
}

func TestGroupNamesTheRightThatAWaitLacks(t *testing.T) {
	t.Parallel()
	s := newGroupStory(t)
	app := s.app("web", "1.0.0")
	app.WaitFor = []appgroup.WaitFor{{APIVersion: "v1", Kind: "Service", Name: "db"}}
	s.set(app)
	s.says("waiting for Service " + s.name + "/db: grant the operator's ServiceAccount the right to get services")
	apply(t, `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: wait, namespace: %[1]s}
rules: [{apiGroups: [""], resources: [services], resourceNames: [db], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: wait, namespace: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: wait}
subjects: [{kind: ServiceAccount, name: quintet-appgroup, namespace: %[2]s}]
`, s.name, sandbox.Namespace)
	s.says("it does not exist")
	apply(t, `{apiVersion: v1, kind: Service, metadata: {name: db, namespace: %s}, spec: {ports: [{port: 80}]}}`, s.name)
	s.settles(status.StateReady)
}

func TestGroupRollsDependantsBackFirst(t *testing.T) {
	t.Parallel()
	s := newGroupStory(t)
	s.group.Spec.RollbackOrder = appgroup.DependantsFirst
	s.set(s.app("db", "1.0.0"), s.app("api", "1.0.0", "db"))
	s.settles(status.StateReady)
	s.readJournal(4)
	s.set(s.app("db", "2.0.0"), failingApp(s.app("api", "2.0.0", "db"), map[string]any{"image": "broken"}))
	assert.Contains(t, s.rolledBack(), "Failed at api: pod "+s.name+"/api-")
	s.happened("db 2.0.0", "db ready", "api 2.0.0", "api 1.0.0", "api ready", "db 1.0.0", "db ready")
}
