package split

import (
	"bytes"
	"context"
	"testing"

	"github.com/Masterminds/sprig/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

func TestPartsRenderWhatTheWholeDoes(t *testing.T) {
	aliased := "dependencies:\n- {name: db, version: 1.x, alias: orders}\n- {name: db, version: 1.x, alias: users, tags: [extra]}"
	tests := map[string]struct {
		change files
		values string
		want   []string
	}{
		"plain":                  {want: []string{"cache", "db", ""}},
		"values reach subcharts": {values: `{"db":{"size":"large"}}`, want: []string{"cache", "db", ""}},
		"a condition disables":   {values: "cache: {enabled: false}", want: []string{"db", ""}},
		"each alias is a part, and so is a chart that is bundled but not declared": {
			change: files{"Chart.yaml": chartYAML("shop", aliased)},
			values: "users: {size: large}",
			want:   []string{"cache", "orders", "users", ""},
		},
		"a tag disables one alias": {
			change: files{"Chart.yaml": chartYAML("shop", aliased)},
			values: "tags: {extra: false}",
			want:   []string{"cache", "orders", ""},
		},
		"aliases in requirements.yaml": {
			change: files{"Chart.yaml": "apiVersion: v1\nname: shop\nversion: 1.0.0", "requirements.yaml": aliased},
			want:   []string{"cache", "orders", "users", ""},
		},
		"two versions of one chart": {
			change: files{
				"Chart.yaml": chartYAML("shop", "dependencies:", "- {name: db, version: 1.x}",
					"- {name: db, version: 2.x, alias: next}"),
				"charts/db2/Chart.yaml": "apiVersion: v2\nname: db\nversion: 2.0.0",
				"charts/db2/crds/a.yml": crd("Backup"),
			},
			want: []string{"cache", "db", "next", ""},
		},
		"a subchart in an archive": {
			change: files{
				"charts/queue-1.0.0.tgz": string(files{"Chart.yaml": chartYAML("queue"), "templates/q.yaml": configMap("q", "x")}.pack(t)),
			},
			want: []string{"cache", "db", "queue", ""},
		},
		"a library gets no part, and what it brings goes with the parent": {
			change: files{
				"charts/lib/Chart.yaml":                   chartYAML("lib", "type: library"),
				"charts/lib/templates/_name.tpl":          `{{ define "lib.name" }}{{ .Release.Name }}-lib{{ end }}`,
				"charts/lib/templates/ignored.yaml":       "{{ does not parse",
				"charts/lib/crds/a.yaml":                  crd("Shelf"),
				"charts/lib/charts/in/Chart.yaml":         chartYAML("in"),
				"charts/lib/charts/in/templates/one.yaml": configMap("in", "x"),
				"charts/db/templates/uses.yaml":           configMap(`{{ include "lib.name" . }}`, "x"),
			},
			want: []string{"cache", "db", ""},
		},
		"a subchart calls a template that the parent defines in a manifest": {
			change: files{
				"templates/both.yaml":           `{{ define "shop.host" }}{{ .Release.Name }}.example{{ end }}` + configMap("both", "x"),
				"templates/_both.yaml":          `{{ define "shop.port" }}80{{ end }}`,
				"charts/db/templates/uses.yaml": configMap("uses", `{{ include "shop.host" . }}:{{ include "shop.port" . }}`),
			},
			want: []string{"cache", "db", ""},
		},
		"checksums of its own file and of another part's": {
			change: files{
				"templates/text.yaml": "\n\n" + configMap("text", "{{ kindOf . }}"),
				"templates/sums.yaml": configMap("sums", `{{ include "shop/charts/db/templates/db.yaml" .Subcharts.db | sha256sum }}-`+
					`{{ include (print .Template.BasePath "/text.yaml") "any context" | sha256sum }}-`+
					`{{ include (print .Template.BasePath "/app.yaml") .Subcharts.db | sha256sum }}`),
			},
			want: []string{"cache", "db", ""},
		},
		"a version that has build metadata": {
			change: files{"Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0+build.7"},
			want:   []string{"cache", "db", ""},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			result := requireEqualSplit(t, shop.with(test.change).input(t, test.values))
			assert.Equal(t, test.want, subcharts(result))
			assert.Empty(t, result.Warnings)
		})
	}
}

// Helm does not promise that a template can change .Release or .Chart. If this
// fails after an update of Helm, every split is refused.
func TestHelmLetsTemplatesSetTheReleaseNameAndChartVersion(t *testing.T) {
	seen := `"{{ .Release.Name }} {{ .Chart.Version }} {{ include "name" . }} {{ tpl "{{ .Release.Name }}" . }} {{ .Subcharts.db.Release.Name }}"`
	archive := files{
		"Chart.yaml":           chartYAML("guard"),
		"charts/db/Chart.yaml": chartYAML("db"),
		"templates/_name.tpl":  `{{ define "name" }}{{ $.Release.Name }}{{ end }}`,
		"templates/seen.yaml":  prelude("wanted", "9.9.9") + configMap("seen", seen),
	}.pack(t)
	output := helmOutput(t, archive, nil, "actual")
	require.Len(t, output, 1)
	assert.Contains(t, output[0], `"wanted 9.9.9 wanted wanted wanted"`)
}

func TestRefusals(t *testing.T) {
	const shared = `{{ define "password" }}{{ if not .Values.password }}{{ $_ := set .Values "password" (GENERATE) }}{{ end }}{{ .Values.password }}{{ end }}`
	sharing := func(generate string) files {
		return files{
			"charts/db/templates/_password.tpl": string(bytes.ReplaceAll([]byte(shared), []byte("GENERATE"), []byte(generate))),
			"charts/db/templates/secret.yaml":   configMap("db-secret", `{{ include "password" . | b64enc }}`),
			"templates/url.yaml":                configMap("url", `db://{{ include "password" .Subcharts.db | sha256sum }}@db`),
		}
	}
	leaves := `{{ $_ := set .Values "left" "hunter2" }}`
	tests := map[string]struct {
		change files
		values string
		listed []string
		want   string
	}{
		"a generated password that two parts share, however they encode it": {
			change: sharing("randAlphaNum 16"),
			want: "splitting would change the result: ConfigMap url (shop/templates/url.yaml) would differ at data.value; " +
				"shop/templates/url.yaml would generate its own value with randAlphaNum",
		},
		"a shared value that would come out the same only by luck": {
			change: sharing("randInt 1 2"),
			want:   "shop/templates/url.yaml would generate its own value with randInt",
		},
		"a value that one part leaves for another": {
			change: files{"charts/db/templates/set.yaml": leaves, "templates/get.yaml": configMap("get", "[a, {{ .Values.db.left }}b]")},
			want:   "ConfigMap get (shop/templates/get.yaml) would differ at data.value[1]",
		},
		"an object that would go missing": {
			change: files{
				"charts/db/templates/set.yaml": leaves,
				"templates/get.yaml":           "{{ if .Values.db.left }}" + configMap("get", "x") + "{{ end }}",
			},
			want: "ConfigMap get (shop/templates/get.yaml) would be missing",
		},
		"an object that would be added": {
			change: files{
				"charts/db/templates/set.yaml": leaves,
				"templates/get.yaml":           "{{ if not .Values.db.left }}" + configMap("get", "x") + "{{ end }}",
			},
			want: "ConfigMap get (shop/templates/get.yaml) would be added",
		},
		"a difference that only an upgrade has": {
			change: files{
				"charts/db/templates/set.yaml": leaves,
				"templates/get.yaml":           configMap("get", "{{ and .Release.IsUpgrade .Values.db.left }}"),
			},
			want: "on upgrade, splitting would change the result: ConfigMap get",
		},
		"a part that fails alone": {
			change: files{
				"charts/db/templates/set.yaml": leaves, "templates/get.yaml": `# {{ required "db goes first" .Values.db.left }}`,
			},
			want: "the parent does not render by itself",
		},
		"a template error": {change: files{"templates/bad.yaml": `{{ fail "no licence key" }}`}, want: "no licence key"},
		"output that is not YAML": {
			change: files{"templates/bad.yaml": "a: b: c"}, want: "YAML parse error on shop/templates/bad.yaml",
		},
		"an unknown subchart":    {listed: []string{"db", "cash"}, want: `chart shop has no subchart "cash"; it bundles [cache, db]`},
		"a library":              {change: files{"Chart.yaml": chartYAML("shop", "type: library")}, want: "shop is a library chart"},
		"not a chart":            {change: files{"Chart.yaml": "name: shop"}, want: "the archive is not a Helm chart"},
		"values that are a list": {values: "[1]", want: "the values are not a map"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			in := shop.with(test.change).input(t, test.values)
			in.Listed = test.listed
			_, err := Split(t.Context(), in)
			var refusal *Refusal
			require.ErrorAs(t, err, &refusal)
			assert.Contains(t, refusal.Reason, test.want)
			assert.NotContains(t, refusal.Reason, "hunter2")
		})
	}

	t.Run("but not once the shared password is in the values", func(t *testing.T) {
		requireEqualSplit(t, shop.with(sharing("randAlphaNum 16")).input(t, "db: {password: given}"))
	})
	t.Run("nor for a listed subchart that is disabled", func(t *testing.T) {
		in := shop.input(t, "cache: {enabled: false}")
		in.Listed = []string{"cache"}
		assert.Equal(t, []string{"db", ""}, subcharts(requireEqualSplit(t, in)))
	})
}

func TestValuesGeneratedWithinOnePartAreAllowed(t *testing.T) {
	generated := `{{ list (randAlphaNum 9) (randAlphaNum 9) (randBytes 9) uuidv4 (now | toString) (shuffle "abcdefgh") (genPrivateKey "ed25519")` +
		` (keys .Release) (values .Release) (encryptAES "key" "text") | toJson | sha256sum }}`
	_, err := Split(t.Context(), shop.with(files{
		"templates/secret.yaml":           configMap("app", generated),
		"charts/db/templates/secret.yaml": `{{ $_ := set .Values "made" (randAlpha 9) }}` + configMap("db", generated),
		"charts/db/templates/checksum.yaml": configMap("sum",
			`{{ .Values.made }}{{ include (print .Template.BasePath "/secret.yaml") . | sha256sum }}`),
	}).input(t, ""))
	require.NoError(t, err)
	for _, name := range generators {
		assert.Contains(t, sprig.TxtFuncMap(), name)
	}
}

func TestVersionsNameTheContent(t *testing.T) {
	parts := func(source files, values, release string) []Part {
		in := source.input(t, values)
		in.ReleaseName = release
		result, err := Split(t.Context(), in)
		require.NoError(t, err)
		return result.Parts
	}
	first := parts(shop, "", "live")
	assert.Equal(t, first, parts(shop, "db: {size: large}", "live"), "new values need no new chart")

	seen := map[string]bool{}
	for _, all := range [][]Part{first, parts(shop, "", "other"), parts(shop.with(files{"README.md": "new"}), "", "live")} {
		for _, part := range all {
			assert.Regexp(t, `^1\.0\.0\+[0-9a-f]{16}$`, part.Version)
			assert.False(t, seen[part.Version], "two different parts are both %s", part.Version)
			seen[part.Version] = true
			loaded, err := loader.LoadArchive(bytes.NewReader(part.Archive))
			require.NoError(t, err)
			assert.Equal(t, []string{"shop", "shop", part.Version}, []string{part.Name, loaded.Name(), loaded.Metadata.Version})
		}
	}
}

func TestTemplatesSeeTheCluster(t *testing.T) {
	in := shop.with(files{
		"templates/needs.yaml": `{{ if not (and (.Capabilities.APIVersions.Has "example.com/v1/Shelf") (eq .Capabilities.KubeVersion.Minor "34+")) }}` +
			`{{ fail "wrong cluster" }}{{ end }}`,
	}).input(t, "")
	_, err := Split(t.Context(), in)
	require.ErrorContains(t, err, "wrong cluster")

	in.Cluster = helmchart.Cluster{APIVersions: []string{"example.com/v1/Shelf"}}
	in.Cluster.KubeVersion.Version, in.Cluster.KubeVersion.Minor = "v1.34.1-eks-1", "34+"
	_, err = Split(t.Context(), in)
	require.NoError(t, err)
}

func TestCancellingIsNoRefusal(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Split(ctx, shop.input(t, ""))
	assert.Equal(t, context.Canceled, err)
}

func TestARefusalQuotesNoSecretValue(t *testing.T) {
	in := shop.with(files{"templates/check.yaml": `{{ fail (print "weak: " .Values.password) }}`}).input(t, "password: hunter2")
	_, err := Split(t.Context(), in)
	require.ErrorContains(t, err, "hunter2")
	in.SecretValues = true
	_, err = Split(t.Context(), in)
	require.ErrorContains(t, err, "it fails in shop/templates/check.yaml:1;")
	assert.NotContains(t, err.Error(), "hunter2")
}
