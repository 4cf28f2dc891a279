package fleet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/cli/internal/diff"
	"github.com/quintet-dev/quintet/cli/internal/render"
	"github.com/quintet-dev/quintet/cli/internal/view"
)

func redisRelease(namespace, name string) *member {
	release := &helmv2.HelmRelease{Spec: helmv2.HelmReleaseSpec{Chart: &helmv2.HelmChartTemplate{}}}
	release.Namespace, release.Name, release.Spec.Chart.Spec.Chart = namespace, name, "redis"
	return memberOf(Change{After: release})
}

func update(name, field, from, to string) item {
	return item{class: difference, Change: diff.Change{
		Action: diff.Update, Kind: "Deployment", Name: name, Field: field, From: from, To: to,
	}}
}

func TestLikeDiffsAreShownOnceAndTheUnusualFirst(t *testing.T) {
	m := newMerger()
	for i, name := range []string{"redis", "cache", "a", "redis-2", "default", "queue"} {
		release := redisRelease(fmt.Sprint("tenant", i%2), name)
		full, namespace := release.names[ownFullName], release.names[ownNamespace]
		items := []item{update(full, "image", "redis:7", "redis:8"), update(full, "host", "a", name+"."+namespace+".svc")}
		if i == 1 || i == 2 {
			items = append(items, item{class: difference, Change: diff.Change{Action: diff.Delete, Kind: "Service", Name: name}},
				item{class: difference, Change: diff.Change{
					Action: diff.Delete, Kind: "PersistentVolumeClaim", Name: "data-" + name,
				}},
				finding(render.ObjectDeleted, "Service "+name+" is deleted"),
				finding(render.VolumeDeleted, "PersistentVolumeClaim data-"+name+" is deleted, and its data may go with it"))
		}
		m.add(release, items)
	}
	m.add(redisRelease("x", "broken"), []item{finding(render.RenderFailure, "fails to render: no")})
	m.add(redisRelease("x", "closed"), []item{finding(unread, "Secret x/closed: you may not get secrets")})
	m.add(redisRelease("y", "shut"), []item{finding(unread, "Secret y/shut: you may not get secrets")})
	m.add(redisRelease("x", "same"), []item{finding(unchanged, "")})
	m.add(redisRelease("x", "user"), []item{{class: render.MissingAPI, message: "no Shelf", unless: "example.test/v1/Shelf"}})
	m.add(redisRelease("x", "operator"), []item{finding(newAPI, "example.test/v1/Shelf")})

	var out strings.Builder
	report := m.report()
	view.Screen{Writer: &out}.Sections(append(report.Warnings(), report.Differences()...))
	assert.Equal(t, `Dangers
  PersistentVolumeClaim data-<release> is deleted, and its data may go with it
    2 releases: tenant0/a, tenant1/cache
  fails to render: no
    1 release: x/broken
  Service <release> is deleted
    2 releases: tenant0/a, tenant1/cache
Not read, so the effect is not known
  Secret <namespace>/<release>: you may not get secrets
    2 releases: x/closed, y/shut
2 releases, besides a diff below
  # tenant0/a, tenant1/cache
  - Service <release>
  - PersistentVolumeClaim data-<release>
6 releases
  # tenant0/a, tenant0/default, tenant0/redis, tenant1/cache, tenant1/queue and 1 more
  ~ Deployment <fullname>
      image: redis:7 -> redis:8
      host: a -> <release>.<namespace>.svc
1 release with no change to any object
  # x/same
`, out.String())
}

// Whatever is merged, filling a release's names into the patterns must give back exactly its own items.
func TestMergingLosesAndInventsNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"a", "b", "redis", "a-b", "a-redis"}
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	for range 500 {
		m, want := newMerger(), map[*member][]string{}
		for range 8 {
			release := redisRelease(pick(words), pick(words))
			var items []item
			for range 2 {
				parts := append(release.names[:3:3], "a", "redis")
				text := pick(parts) + pick([]string{"", "-", "."}) + pick(parts)
				items, want[release] = append(items, update("web", "host", "", text)), append(want[release], text)
			}
			m.add(release, items)
		}
		for release, texts := range want {
			var got []string
			for _, s := range m.all {
				if slices.Contains(s.members, release) {
					got = append(got, s.patterns[4].fill(release.names))
				}
			}
			require.ElementsMatch(t, texts, got)
		}
	}
}
