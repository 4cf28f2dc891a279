package ship

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

// example is a fenced YAML block, or a here-document that holds objects.
type example struct {
	line int
	text string
}

var (
	exampleStart = regexp.MustCompile("^( *)(?:```+ *ya?ml\\b|.*<<-? *['\"]?([A-Z]+)\\b)")
	anObject     = regexp.MustCompile(`(?m)^(apiVersion|kind):`)
	substitution = regexp.MustCompile(`\$\(.*\)`)
)

func examplesIn(page string) (found []example) {
	lines := strings.Split(page, "\n")
	for i := 0; i < len(lines); i++ {
		start := exampleStart.FindStringSubmatch(lines[i])
		if start == nil {
			continue
		}
		next, end := example{line: i + 1}, cmp.Or(start[2], "```")
		for i++; i < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[i]), end); i++ {
			next.text += strings.TrimPrefix(lines[i], start[1]) + "\n"
		}
		if start[2] != "" {
			// This word does for a name and for base64 alike.
			next.text = substitution.ReplaceAllString(next.text, "word")
		}
		if start[2] == "" || anObject.MatchString(next.text) {
			found = append(found, next)
		}
	}
	return found
}

func TestExamplesAreFoundWhereverTheyStand(t *testing.T) {
	page := strings.ReplaceAll(`~~~yaml
a: 1
~~~
1. A step:
   ~~~yml
   b: 2
   ~~~
~~~sh
kubectl apply -f - <<EOF
kind: $(echo C)
EOF
cat >notes <<EOF
not an object
EOF
~~~`, "~", "`")
	assert.Equal(t, []example{{1, "a: 1\n"}, {5, "b: 2\n"}, {9, "kind: word\n"}}, examplesIn(page))
}

// checkExamples has the API server check every example. One with no kind must be values for a chart.
func checkExamples(t *testing.T) {
	require.NoError(t, box.Apply(t.Context(), read(t, testenv.Path(t, "deploy/examples/appenv/applicationmanager-crd.yaml"))))
	env.InstallCRDs(t, testenv.ReadCRDs(t, os.DirFS("testdata/flux"))...)
	pages, charts := map[string]string{}, map[string]chart{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		for _, file := range glob(t, testenv.Path(t, pattern)) {
			pages[strings.TrimPrefix(file, box.Root+"/")] = read(t, file)
		}
	}
	for _, name := range operators {
		charts[name] = loadChart(t, name)
		notes := charts[name].render(t).notes
		assert.NotRegexp(t, `(?m)^ +EO[FT]$`, notes, "pasted into a shell, an indented here-document never ends")
		pages["charts/"+name+"/NOTES"] = notes
	}

	checked := 0
	for page, text := range pages {
		for _, example := range examplesIn(text) {
			checked++
			t.Run(fmt.Sprintf("%s:%d", page, example.line), func(t *testing.T) {
				for _, obj := range objectsOf(t, example.text, charts) {
					assert.NoError(t, dryRun(t, obj), "%s %s", obj.GetKind(), obj.GetName())
				}
			})
		}
	}
	assert.Greater(t, checked, len(operators))

	t.Run("a mistake would be caught", func(t *testing.T) {
		const mistyped = "{apiVersion: sys.bytetrade.io/v1alpha1, kind: SystemEnv, metadata: {name: a}, envName: A, valeu: b}"
		assert.ErrorContains(t, dryRun(t, decode(t, mistyped)[0]), "valeu")
	})
}

func objectsOf(t *testing.T, text string, charts map[string]chart) []*unstructured.Unstructured {
	if strings.Contains(text, "apiVersion: kustomize.config.k8s.io/") {
		// An overlay in the docs is written to stand beside deploy/.
		dir := t.TempDir()
		require.NoError(t, errors.Join(os.Symlink(testenv.Path(t, "deploy"), filepath.Join(dir, "deploy")), os.Mkdir(filepath.Join(dir, "overlay"), 0o700)))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "overlay", "kustomization.yaml"), []byte(text), 0o600))
		return decode(t, kustomize(t, filepath.Join(dir, "overlay")))
	}
	if anObject.MatchString(text) {
		return decode(t, text)
	}
	var objects []*unstructured.Unstructured
	var refusals error
	for _, c := range charts {
		out, err := c.try(t, parseValues(t, text))
		objects, refusals = slices.Concat(objects, out.objects), errors.Join(refusals, err)
	}
	require.NotEmpty(t, objects, "neither complete objects nor values that a chart takes:\n%v", refusals)
	return objects
}

func dryRun(t *testing.T, obj *unstructured.Unstructured) error {
	obj = obj.DeepCopy()
	if namespaced, err := box.Client.IsObjectNamespaced(obj); err != nil {
		return err
	} else if namespaced {
		obj.SetNamespace(cmp.Or(obj.GetNamespace(), "default"))
		if err := box.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: obj.GetNamespace()}}); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	return box.Client.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(obj), client.DryRunAll, client.FieldOwner("sandbox"), client.ForceOwnership)
}
