package split

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

// The input is one file of an archive, as a mutated gzip stream would never get past its checksum.
func FuzzAChartIsRefusedOrSplitIntoChartsThatLoad(f *testing.F) {
	for name, text := range shop {
		f.Add(name, text)
	}
	f.Add("requirements.yaml", "dependencies: [null, {name: db, alias: cache}]")
	f.Add("charts/other.tgz", string(files{"Chart.yaml": chartYAML("other")}.pack(f)))
	f.Fuzz(func(t *testing.T, name, text string) {
		set := fileSet{name: []byte(text)}
		for other, text := range shop {
			if other != name {
				set[other] = []byte(text)
			}
		}
		archive, err := set.archive("chart")
		if err != nil {
			t.Skip("a tar cannot hold that name")
		}
		result, err := Split(t.Context(), Input{Archive: archive, ReleaseName: "live", Namespace: "prod"})
		if err != nil {
			require.ErrorAs(t, err, new(*Refusal))
			return
		}
		for _, part := range result.Parts {
			chart, err := loader.LoadArchive(bytes.NewReader(part.Archive))
			require.NoError(t, err)
			require.Equal(t, part.Version, chart.Metadata.Version)
		}
	})
}
