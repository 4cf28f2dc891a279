package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

func (s *groupStory) publishUpstream(files ...string) {
	s.Helper()
	for _, file := range files {
		archive, err := os.ReadFile(testenv.Upstream(s, "charts", file))
		require.NoError(s, err)
		s.charts.Add(archive)
	}
}

func TestGroupInstallsAndUpgradesPodinfo(t *testing.T) {
	t.Parallel()
	s := newGroupStory(t)
	s.group.Annotations = nil
	s.publishUpstream("podinfo-6.14.0.tgz")
	s.set(s.published("podinfo", "6.x"))
	s.says("podinfo (soaking)")
	s.settles(status.StateReady)
	assert.Equal(t, []string{"ghcr.io/stefanprodan/podinfo:6.14.0"}, s.images())
	assert.Equal(t, "6.14.0", s.group.Status.Applications[0].PinnedVersion)

	s.publishUpstream("podinfo-6.14.1.tgz")
	s.set(s.published("podinfo", "6.14.1"))
	s.settles(status.StateReady)
	assert.Equal(t, []string{"ghcr.io/stefanprodan/podinfo:6.14.1"}, s.images())

	s.remove()
	s.happened("podinfo 6.14.0", "podinfo ready", "podinfo 6.14.1", "podinfo ready", "podinfo deleting", "podinfo gone")
}

// Orkestra's first example: ambassador, which needs APIs that Kubernetes has removed, and then bookinfo, split.
func TestGroupReversesOrkestrasExample(t *testing.T) {
	t.Parallel()
	s := newGroupStory(t)
	s.publishUpstream("ambassador-6.6.0.tgz", "bookinfo-v1.tgz")
	text, err := os.ReadFile(testenv.Upstream(t, "appgroup", "examples", "simple-bookinfo.yaml"))
	require.NoError(t, err)
	var example appgroup.ApplicationGroup
	require.NoError(t, yaml.UnmarshalStrict([]byte(strings.ReplaceAll(string(text), "timeout: 10m", "timeout: 1s")), &example))
	for _, app := range example.Spec.Applications {
		app.Spec.Chart.URL, app.Spec.Release.TargetNamespace = s.charts.URL, s.name
	}

	s.set(example.Spec.Applications...)
	assert.Regexp(t, `Failed at ambassador: .*v1beta1`, s.settles(status.StateStalled))
	assert.True(t, meta.IsStatusConditionTrue(s.group.Status.Conditions, appgroup.ReverseCondition))
	s.happened("ambassador 6.6.0", "ambassador deleting", "ambassador gone")
	assert.Equal(t, "0/6", s.group.Status.Progress)
	assert.Len(t, s.group.Status.Applications[1].Subcharts, 4)
}
