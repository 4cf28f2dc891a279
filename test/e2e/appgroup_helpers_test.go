package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// groupStory is one group, with a namespace and a chart repository of its own.
type groupStory struct {
	*testing.T
	name   string
	group  *appgroup.ApplicationGroup
	charts *chartserver.Server

	mu      sync.Mutex
	journal []string
}

func newGroupStory(t *testing.T) *groupStory {
	t.Helper()
	needs(t, "appgroup")
	name := "group-" + rand.String(6)
	s := &groupStory{
		T: t, name: name, group: &appgroup.ApplicationGroup{ObjectMeta: metav1.ObjectMeta{Name: name}}, charts: chartserver.New(t),
	}
	s.group.Annotations = map[string]string{"quintet.dev/soak": "0s"} // a story about the soak removes it
	s.watchReleases()
	if sandbox.FluxLockedDown() {
		s.group.Spec.SourcePlacement = appgroup.ReleaseNamespaceSources
		prepareTenant(t, name, sandbox.DefaultFluxAccount)
	}
	return s
}

// prepareTenant makes what a user of a locked-down Flux supplies: a namespace, and an account that rules only there.
func prepareTenant(t *testing.T, namespace, account string) {
	apply(t, `
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: %[2]s, namespace: %[1]s}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: %[2]s, namespace: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: %[2]s, namespace: %[1]s}]
`, namespace, account)
}

func skipIfLockedDown(t *testing.T, why string) {
	if sandbox.FluxLockedDown() {
		t.Skipf("%s, and FLUX_LOCKDOWN is set", why)
	}
}

// watchReleases journals each HelmRelease's milestones in the order that the API server stored them.
func (s *groupStory) watchReleases() {
	ctx, cancel := context.WithCancel(s.Context())
	var releases helmv2.HelmReleaseList
	require.NoError(s, box.Client.List(ctx, &releases, client.InNamespace(s.name)))
	watcher, err := box.Client.Watch(ctx, &releases, &client.ListOptions{
		Namespace: s.name, Raw: &metav1.ListOptions{ResourceVersion: "0"},
	})
	require.NoError(s, err)
	s.Cleanup(cancel)
	go func() {
		seen := map[string]bool{}
		for event := range watcher.ResultChan() {
			release, ok := event.Object.(*helmv2.HelmRelease)
			if !ok {
				continue
			}
			what := "pinned"
			if release.Spec.Chart != nil {
				what = release.Spec.Chart.Spec.Version
			}
			ready := meta.FindStatusCondition(release.Status.Conditions, "Ready")
			switch {
			case event.Type == watch.Deleted:
				what = "gone"
			case release.DeletionTimestamp != nil:
				what = "deleting"
			case ready != nil && ready.Status == metav1.ConditionTrue && ready.ObservedGeneration == release.Generation:
				what = "ready"
			}
			if id := fmt.Sprint(release.UID, release.Generation, what); !seen[id] {
				seen[id] = true
				s.mu.Lock()
				s.journal = append(s.journal, cmp.Or(release.Annotations[appgroup.SubchartAnnotation], release.Name)+" "+what)
				s.mu.Unlock()
			}
		}
	}()
}

// happened checks all that has happened to the releases since the last check.
func (s *groupStory) happened(want ...string) {
	s.Helper()
	require.Equal(s, want, s.readJournal(len(want)))
}

// readJournal waits for count entries, and returns and forgets all that there are.
func (s *groupStory) readJournal(count int) (journal []string) {
	s.Helper()
	testenv.Eventually(s, func(c *assert.CollectT) {
		s.mu.Lock()
		defer s.mu.Unlock()
		require.GreaterOrEqual(c, len(s.journal), count, s.journal)
		journal, s.journal = slices.Clone(s.journal), nil
	})
	return journal
}

// workloadChart's pod never starts if its image's name contains "broken".
var workloadChart = map[string]string{"templates/workload.yaml": `
{{- if .Values.typo }}{{ fail "replicas must be a number" }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Chart.Name }} }
spec:
  selector: {matchLabels: {app: {{ .Chart.Name }} }}
  template:
    metadata: {labels: {app: {{ .Chart.Name }} }}
    spec: {containers: [{name: main, image: "{{ .Values.image | default .Chart.Name }}:{{ .Chart.Version }}"}]}
`}

// app publishes a version of a chart with one Deployment, and returns an application that installs it.
func (s *groupStory) app(name, version string, dependencies ...string) appgroup.Application {
	s.charts.Add(chartserver.Build(s, name, version, workloadChart))
	return s.published(name, version, dependencies...)
}

func (s *groupStory) published(name, version string, dependencies ...string) appgroup.Application {
	return appgroup.Application{Name: name, Dependencies: dependencies, Spec: &appgroup.ApplicationSpec{
		Chart:   appgroup.ChartRef{URL: s.charts.URL, Name: name, Version: version},
		Release: appgroup.Release{TargetNamespace: s.name},
	}}
}

// failingApp gives an application values that make it fail, and a short timeout.
func failingApp(app appgroup.Application, values map[string]any) appgroup.Application {
	text, _ := json.Marshal(values)
	app.Spec.Release.Values, app.Spec.Release.Timeout = &apiextensionsv1.JSON{Raw: text}, "2s"
	// An uninstall waits for the garbage collector. If that timed out too, Flux would try again only minutes later.
	app.Spec.Release.Uninstall = &appgroup.Uninstall{Action: appgroup.Action{Timeout: "1m"}}
	return app
}

// set creates the group with the settings that s.group has, or replaces its applications.
func (s *groupStory) set(apps ...appgroup.Application) {
	s.Helper()
	require.NoError(s, retry.RetryOnConflict(retry.DefaultRetry, func() error {
		err := box.Client.Get(s.Context(), client.ObjectKey{Name: s.name}, s.group)
		s.group.Spec.Applications = nil
		for _, app := range apps {
			s.group.Spec.Applications = append(s.group.Spec.Applications, *app.DeepCopy())
		}
		if err != nil {
			return box.Client.Create(s.Context(), s.group)
		}
		return box.Client.Update(s.Context(), s.group)
	}))
}

// settles waits until the group's present generation is Ready or Stalled, checks which, and returns the message.
func (s *groupStory) settles(want status.State) string {
	s.Helper()
	// One story spans several Helm timeouts and deadlines.
	require.EventuallyWithT(s, func(c *assert.CollectT) {
		require.NoError(c, box.Client.Get(s.Context(), client.ObjectKey{Name: s.name}, s.group))
		outcome := status.Of(s.group.Status.Conditions)
		require.Equal(c, s.group.Generation, s.group.Status.ObservedGeneration, outcome.Message)
		require.NotEqual(c, status.StateReconciling, outcome.State, outcome.Message)
	}, 3*testenv.Timeout, 100*time.Millisecond)
	outcome := status.Of(s.group.Status.Conditions)
	require.Equal(s, want, outcome.State, outcome.Message)
	return outcome.Message
}

// says waits until the group's message holds each of parts.
func (s *groupStory) says(parts ...string) {
	s.Helper()
	env.WaitFor(s, s.group, func(c *assert.CollectT) {
		for _, part := range parts {
			assert.Contains(c, status.Of(s.group.Status.Conditions).Message, part)
		}
	})
}

func (s *groupStory) awaitEvent(reason, part string) {
	s.Helper()
	testenv.Eventually(s, func(c *assert.CollectT) {
		var seen string
		for _, event := range env.Events(c, s.group) {
			if event.Reason == reason {
				seen += event.Note
			}
		}
		assert.Contains(c, seen, part)
	})
}

func (s *groupStory) rolledBack() string {
	s.Helper()
	message := s.settles(status.StateStalled)
	require.True(s, meta.IsStatusConditionTrue(s.group.Status.Conditions, appgroup.RollbackCondition), message)
	return message
}

// images returns the image of each Deployment in the namespace.
func (s *groupStory) images() (images []string) {
	s.Helper()
	var deployments appsv1.DeploymentList
	require.NoError(s, box.Client.List(s.Context(), &deployments, client.InNamespace(s.name)))
	for _, deployment := range deployments.Items {
		images = append(images, deployment.Spec.Template.Spec.Containers[0].Image)
	}
	return images
}

func (s *groupStory) release(name string) *helmv2.HelmRelease {
	s.Helper()
	release := &helmv2.HelmRelease{}
	require.NoError(s, box.Client.Get(s.Context(), client.ObjectKey{Namespace: s.name, Name: name}, release))
	return release
}

func (s *groupStory) remove() {
	s.Helper()
	require.NoError(s, box.Client.Delete(s.Context(), s.group))
	env.WaitGone(s, s.group)
}
