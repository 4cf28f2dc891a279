package render

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/cli/internal/diff"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

var served = helmchart.Cluster{
	KubeVersion: common.KubeVersion{Version: "v1.34.3-eks-0a1b2c3"},
	APIVersions: strings.Fields(`v1/ConfigMap v1/Secret v1/Service v1/PersistentVolumeClaim apps/v1/Deployment apps/v1/StatefulSet
		rbac.authorization.k8s.io/v1/ClusterRole rbac.authorization.k8s.io/v1/RoleBinding apiextensions.k8s.io/v1/CustomResourceDefinition`),
	Unavailable:   []string{"metrics.example.test/v1"},
	ClusterScoped: []schema.GroupKind{{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole"}},
}

// liveObjects has JSON by kind and name.
type liveObjects map[string][]byte

// merge adds objects, or sets fields of those that are there.
func (l liveObjects) merge(t *testing.T, manifests string) {
	for text := range strings.SplitSeq(manifests, "---\n") {
		var body map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(text), &body))
		o := diff.NewObject(body)
		key := o.Text("kind") + "/" + o.Text("metadata", "name")
		patch, err := json.Marshal(body)
		if l[key] != nil && body != nil {
			patch, err = jsonpatch.MergePatch(l[key], patch)
		}
		require.NoError(t, err)
		l[key] = patch
	}
}

func (l liveObjects) read(_ context.Context, query Query) ([]byte, error) {
	return l[query.Kind+"/"+query.Name], nil
}

func classesOf(result Result) (classes []Class) {
	for _, danger := range result.Dangers {
		classes = append(classes, danger.Class)
	}
	return classes
}

func TestUpgrades(t *testing.T) {
	text, err := os.ReadFile("testdata/upgrades.yaml")
	require.NoError(t, err)
	var upgrades []struct {
		Name, Before, After, Spec, Setup, Withdraw, ByHand, ByServer string
		BeforeFiles, AfterFiles                                      map[string]string
		Dangers                                                      []Class
		Shows, Hides, NotInComments                                  []string
		Unchanged                                                    bool
	}
	require.NoError(t, yaml.Unmarshal([]byte(strings.ReplaceAll(string(text), "NS", "shop")), &upgrades))
	live := liveObjects{}
	terminal := NewPool(Limits{}, Setting{Cluster: served}, live.read)
	defer terminal.Close()
	comment := NewPool(Limits{}, Setting{Cluster: served, Published: map[string]bool{}}, live.read)
	defer comment.Close()

	for _, u := range upgrades {
		t.Run(u.Name, func(t *testing.T) {
			side := func(template string, files map[string]string) *Release {
				var pairs []string
				for name, content := range files {
					pairs = append(pairs, name, content)
				}
				return release(t, strings.ReplaceAll(u.Spec, "\n", " "), template, pairs...)
			}
			job := Job{Before: side(u.Before, u.BeforeFiles), After: side(u.After, u.AfterFiles)}
			installed, err := terminal.Run(t.Context(), Job{After: job.Before, Offline: true})
			require.NoError(t, err)
			clear(live)
			for _, o := range installed.After.Objects {
				text, err := json.Marshal(o.Body)
				require.NoError(t, err)
				live.merge(t, string(text))
			}
			for _, manifests := range []string{u.Setup, u.ByServer, u.ByHand} {
				live.merge(t, manifests)
			}
			if u.Withdraw != "" {
				job.Before.HelmRelease.Status.Inventory = &helmv2.ResourceInventory{
					Entries: []helmv2.ResourceRef{{ID: "shop_a_shop.example.test_Rack", Version: "v1"}},
				}
			}

			for _, pool := range []*Pool{terminal, comment} {
				result, err := pool.Run(t.Context(), job)
				require.NoError(t, err)
				require.Empty(t, result.Unread+result.Before.Failure+result.After.Failure)
				assert.ElementsMatch(t, u.Dangers, classesOf(result), result.Dangers)
				output, err := json.Marshal(result)
				require.NoError(t, err)
				for _, text := range u.Shows {
					assert.Contains(t, string(output), text)
				}
				for _, text := range u.Hides {
					assert.NotContains(t, string(output), text)
				}
				for _, text := range u.NotInComments {
					assert.Equal(t, pool == terminal, strings.Contains(string(output), text), "%s in %s", text, output)
				}
				if u.Unchanged {
					assert.Empty(t, result.Changes)
				}
			}
		})
	}
}

func TestTheClusterIsJudgedAsHelmDoes(t *testing.T) {
	pool := NewPool(Limits{}, Setting{Cluster: served}, liveObjects{}.read)
	defer pool.Close()
	needing := func(versions string) *Release {
		return release(t, "", configMap(""), "Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0, kubeVersion: '"+versions+"'}")
	}
	assert.Equal(t, "the chart needs Kubernetes >= 1.25.0, and the cluster has v1.34.3-eks-0a1b2c3",
		run(t, pool, Job{After: needing(">= 1.25.0")}))
	assert.Empty(t, run(t, pool, Job{Before: needing("< 1.30.0"), After: needing(">= 1.25.0-0")}))

	result, err := pool.Run(t.Context(), Job{After: release(t, "", "{apiVersion: metrics.example.test/v1, kind: Gauge}")})
	require.NoError(t, err)
	assert.Empty(t, result.Dangers, "its API server did not answer")
}

func TestAnUninstallReadsTheResourcePolicyFromTheManifest(t *testing.T) {
	const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data%s}}"
	plain, kept := strings.Replace(claim, "%s", "", 1), strings.Replace(claim, "%s", ", annotations: {helm.sh/resource-policy: keep}", 1)
	live := liveObjects{}
	live.merge(t, kept)
	pool := NewPool(Limits{}, Setting{Cluster: served}, live.read)
	defer pool.Close()
	for template, want := range map[string][]Class{plain: {VolumeDeleted}, kept: nil} {
		result, err := pool.Run(t.Context(), Job{Before: release(t, "", template)})
		require.NoError(t, err)
		assert.Equal(t, want, classesOf(result))
	}
}

func TestANewImageShowsOnRealCharts(t *testing.T) {
	const common = "fullnameOverride: billing, podAnnotations: {team: tenants}, "
	for file, test := range map[string]struct{ values, image string }{
		"podinfo-6.14.1": {common + "ui: {message: tenants}", "image: {tag: 99.9.9}"},
		"prometheus-29.27.0": {
			"alertmanager: {" + common + "config: {global: {smtp_auth_password: " + password + "}}}", "server: {image: {tag: 99.9.9}}",
		},
		"wordpress-27.0.0": {
			common + "wordpressPassword: " + password + ", smtpHost: tenants, smtpPassword: " + password +
				", mariadb: {architecture: replication, auth: {rootPassword: hunter3, password: hunter4, replicationPassword: hunter5}}",
			"image: {tag: 99.9.9}",
		},
	} {
		archive, err := os.ReadFile(testenv.Upstream(t, "charts", file+".tgz"))
		require.NoError(t, err)
		job := Job{Before: release(t, "values: {"+test.values+"}", ""), After: release(t, "values: {"+test.values+", "+test.image+"}", "")}
		job.Before.Chart, job.After.Chart = NewChart(archive), NewChart(archive)
		for _, published := range []map[string]bool{nil, {"99.9.9": true}} {
			pool := NewPool(Limits{Timeout: time.Minute}, Setting{Cluster: served, Published: published}, liveObjects{}.read)
			assert.Regexp(t, `\.image: \S+ -> \S+:99\.9\.9`, run(t, pool, job), file)
			if whole := run(t, pool, Job{After: job.After}); published != nil {
				assert.NotContains(t, whole, "tenants", file)
			} else {
				assert.Contains(t, whole, "billing", file)
			}
			pool.Close()
		}
	}
}
