package plan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

func TestNames(t *testing.T) {
	assert.Equal(t, "a82a4dac39-details", subchartName("bookinfo", "details"))
	assert.Equal(t, "my-chart-v2", dnsName("_My.Chart_v2"))
	for _, odd := range []string{"", "---", "a_", strings.Repeat("a.", 100)} {
		assert.Empty(t, validation.IsDNS1123Label(dnsName(odd)), odd)
		assert.Empty(t, validation.IsValidLabelValue(LabelValue(odd)), odd)
	}
	long := strings.Repeat("a", 60)
	assert.Len(t, helmName(long), 53)
	assert.NotEqual(t, RecordName(long+"x"), RecordName(long+"y"))
}

func TestBuildOrdersParts(t *testing.T) {
	api, db := Part{Subchart: "api"}, Part{Subchart: "db"}
	for name, tc := range map[string]struct {
		subcharts string
		parts     []Part
		want      map[string]int
	}{
		"the parent goes last, and an unlisted subchart first": {
			"{name: api, dependencies: [db]}", []Part{api, db}, map[string]int{"shop/db": 2, "shop/api": 3, "shop": 4, "web": 5},
		},
		"the order holds across a disabled subchart": {
			"{name: api, dependencies: [cache]}, {name: cache, dependencies: [db]}", []Part{api, db},
			map[string]int{"shop/db": 2, "shop/api": 3, "shop": 4, "web": 5},
		},
		"a subchart may follow the parent, and so do its dependants": {
			"{name: api, dependencies: [db]}, {name: db, dependencies: [shop]}", []Part{api, db},
			map[string]int{"shop": 2, "shop/db": 3, "shop/api": 4, "web": 5},
		},
		"one that needs an object of the parent's follows it unasked": {
			"{name: db}", []Part{{Subchart: "api", NeedsFromParent: []string{"Secret tls"}}, db},
			map[string]int{"shop/db": 2, "shop": 3, "shop/api": 4, "web": 5},
		},
	} {
		t.Run(name, func(t *testing.T) {
			group := groupOf(app("web", "", "shop"), app("shop", "subcharts: ["+tc.subcharts+"]", "base"), app("base", ""))
			before := group.DeepCopy()
			plan, err := build(group, nil, tc.parts...)
			require.NoError(t, err)
			got, waves := map[string]int{}, Waves(plan.Releases)
			for _, release := range plan.Releases {
				got[release.Title()] = waves[release.Key()]
			}
			tc.want["base"] = 1
			assert.Equal(t, tc.want, got)
			assert.Equal(t, before, group)
		})
	}
}

func TestBuildRefuses(t *testing.T) {
	whole := Inventory{"ns/shop": {Deployed: true, Release: Release{Namespace: "ns", Name: "shop", App: "shop"}}}
	parts := Inventory{
		"ns/x-db": {Deployed: true, Release: Release{Namespace: "ns", Name: "x-db", App: "shop", Subchart: "db", SplitFrom: "shop"}},
	}
	huge := "release: {values: {a: " + strings.Repeat("x", 100<<10) + "}}, workflow: [{name: k, type: custom, params: {}}]"
	for _, tc := range []struct {
		overlay string
		known   Inventory
		message string
	}{
		{"chart: {name: Other}", nil, `"other" and "shop" would both be the release ns/other`},
		{"subcharts: [{name: db, dependencies: [bd]}]", nil, `subchart "db" depends on "bd"`},
		{"subcharts: [{name: db}]", whole, "cannot be turned on or off"},
		{"", parts, "cannot be turned on or off"},
		{huge, nil, "128 KiB"},
	} {
		_, err := build(groupOf(app("other", ""), app("shop", tc.overlay)), tc.known, Part{Subchart: "db"})
		assert.ErrorAs(t, err, new(*Refusal))
		assert.ErrorContains(t, err, tc.message)
	}

	_, err := build(groupOf(app("other", ""), app("shop", "chart: {name: other}, release: {releaseName: second}")), nil)
	assert.NoError(t, err, "a release name settles a clash")
	_, err = build(groupOf(app("shop", "subcharts: [{name: db}]")), Known(groupOf(), &Record{Inventory: whole}, nil), Part{Subchart: "db"})
	assert.NoError(t, err, "a release that is gone may come back split")
}

func TestAnObjectStaysInItsPart(t *testing.T) {
	const claim = "PersistentVolumeClaim ns/data"
	group := groupOf(app("shop", "subcharts: [{name: db}]"))
	first, err := build(group, nil, Part{Subchart: "db", Objects: []string{claim}}, Part{Subchart: "cache"})
	require.NoError(t, err)
	for name, tc := range map[string]struct {
		deployed bool
		parts    []Part
		refusal  string
	}{
		"it stays": {
			true, []Part{{Subchart: "db", Objects: []string{claim}}, {Subchart: "cache", Objects: []string{"Service ns/new"}}}, "",
		},
		"it is dropped": {true, []Part{{Subchart: "db"}}, ""},
		"it moves to a sibling": {
			true, []Part{{Subchart: "db"}, {Subchart: "cache", Objects: []string{claim}}},
			claim + ` would move from "shop/db" to "shop/cache"`,
		},
		"its subchart is replaced": {
			true, []Part{{Subchart: "postgres", Objects: []string{claim}}}, claim + ` would move from "shop/db" to "shop/postgres"`,
		},
		"its release no longer runs": {false, []Part{{Subchart: "postgres", Objects: []string{claim}}}, ""},
	} {
		known := Inventory{}
		for _, release := range first.Releases {
			known[release.Key()] = &Entry{Release: *release, Deployed: tc.deployed}
		}
		if _, err := build(group, known, tc.parts...); tc.refusal == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorAs(t, err, new(*Refusal), name)
			assert.ErrorContains(t, err, tc.refusal, name)
		}
	}
}

func TestRenamedApplicationKeepsItsReleases(t *testing.T) {
	first, err := build(groupOf(app("shop", "subcharts: [{name: db}]")), nil, Part{Subchart: "db"})
	require.NoError(t, err)
	known := Inventory{}
	for _, release := range first.Releases {
		known[release.Key()] = &Entry{Release: *release, Deployed: true}
	}
	second, err := build(groupOf(app("store", "chart: {name: shop}, subcharts: [{name: db}]")), known, Part{Subchart: "db"})
	require.NoError(t, err)
	assert.Equal(t, Waves(first.Releases), Waves(second.Releases))
}

func TestAPartGoesAfterTheCRDsThatItNeeds(t *testing.T) {
	parts := []Part{{Subchart: "crds"}, {Subchart: "api", NeedsCRDsOf: []string{"crds"}}}
	plan, err := build(groupOf(app("shop", "subcharts: [{name: api}]")), nil, parts...)
	require.NoError(t, err)
	assert.Equal(t, []string{plan.Releases[1].Key()}, plan.Releases[2].After)

	_, err = build(groupOf(app("shop", "subcharts: [{name: crds, dependencies: [api]}]")), nil, parts...)
	assert.ErrorContains(t, err, "crds -> api")
}

func TestAnApplicationKeepsItsReleaseName(t *testing.T) {
	release := func(name, app, chart string) *Release {
		return &Release{Namespace: "ns", Name: name, HelmName: name, App: app, Chart: Chart{Name: chart}}
	}
	current, older := release("pg", "db", "pg-ha"), release("mysql", "db", "mysql")
	record := &Record{
		Good:      &Plan{Releases: []*Release{current}},
		Inventory: Inventory{"ns/pg": {Release: *current}, "ns/mysql": {Release: *older}},
	}
	for name, tc := range map[string]struct {
		apps []v1alpha1.Application
		want string
	}{
		"with a new chart":                        {[]v1alpha1.Application{app("db", "chart: {name: crdb}")}, "pg"},
		"with the chart of a release it kept":     {[]v1alpha1.Application{app("db", "chart: {name: mysql}")}, "pg"},
		"when it is renamed after a new chart":    {[]v1alpha1.Application{app("data", "chart: {name: pg-ha}")}, "pg"},
		"but not against its releaseName":         {[]v1alpha1.Application{app("db", "release: {releaseName: next}")}, "next"},
		"nor in another namespace":                {[]v1alpha1.Application{app("db", "release: {targetNamespace: far}")}, "db"},
		"and another application does not get it": {[]v1alpha1.Application{app("copy", "chart: {name: pg-ha}"), app("db", "")}, "pg-ha"},
	} {
		object, helm := Names(tc.apps[0], Known(groupOf(tc.apps...), record, nil))
		assert.Equal(t, []string{tc.want, tc.want}, []string{object, helm}, name)
	}
}
