package split

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

func TestAPartWaitsForTheCRDsThatItNeeds(t *testing.T) {
	const definition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: backups.example.com},
  spec: {group: example.com, names: {kind: Backup}, versions: [{name: v1, served: true}]}}`
	const backup = "{apiVersion: example.com/v1, kind: Backup, metadata: {name: daily}}"
	ifServed := func(api, text string) string {
		return `{{ if .Capabilities.APIVersions.Has "` + api + `" }}` + text + "{{ end }}"
	}
	const inCache, inParent, inDB = "charts/cache/crds/a.yaml", "crds/a.yaml", "charts/db/templates/a.yaml"
	optional := files{inCache: definition, inDB: ifServed("example.com/v1/Backup", backup)}
	for name, test := range map[string]struct {
		change  files
		input   func(*Input)
		needs   []string
		objects int
	}{
		"a kind that it asks about":   {change: optional, needs: []string{"cache"}, objects: 2},
		"a kind that it just uses":    {change: files{inCache: definition, inDB: backup}, needs: []string{"cache"}, objects: 2},
		"a kind that it does not use": {change: files{inCache: definition}, objects: 1},
		"a group of the parent's, which changes another object": {
			change: files{inParent: definition, inDB: ifServed("example.com/v1", configMap("extra", "x"))},
			needs:  []string{parent}, objects: 2,
		},
		"one of two that define it": {change: optional.with(files{inParent: definition}), needs: []string{parent}, objects: 2},
		"a kind that is served already": {change: optional, objects: 2, input: func(in *Input) {
			in.Cluster = helmchart.Cluster{APIVersions: []string{"example.com/v1", "example.com/v1/Backup"}}
			in.Cluster.KubeVersion.Version = "v1.34.0"
		}},
		"CRDs that are skipped": {change: optional, input: func(in *Input) { in.SkipCRDs = true }, objects: 1},
	} {
		t.Run(name, func(t *testing.T) {
			in := shop.with(test.change).input(t, "")
			if test.input != nil {
				test.input(&in)
			}
			result, err := Split(t.Context(), in)
			require.NoError(t, err)
			assert.Empty(t, result.Parts[0].NeedsCRDsOf)
			assert.Equal(t, test.needs, result.Parts[1].NeedsCRDsOf)
			assert.Len(t, result.Parts[1].Objects, test.objects)
		})
	}
}
