package diff

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func objects(t *testing.T, fields string) []Object {
	if fields == "" {
		return nil
	}
	var body map[string]any
	require.NoError(t, yaml.Unmarshal([]byte("{"+fields+"}"), &body))
	if body["kind"] == nil {
		body["apiVersion"], body["kind"] = "apps/v1", "Deployment"
	}
	if body["metadata"] == nil {
		body["metadata"] = map[string]any{"name": "web"}
	}
	o := NewObject(body)
	o.Namespace = strings.TrimPrefix(o.Text("metadata", "namespace"), "shop")
	return []Object{o}
}

func TestObjects(t *testing.T) {
	for name, test := range map[string]struct{ before, after, want string }{
		"a number that becomes text": {`a: 3000000`, `a: "3000000"`, `~ Deployment web|    a: 3000000 -> "3000000"`},
		"keys come and go":           {`a: {b: 1}`, `c: {d.e/f: x}`, `~ Deployment web|-   a.b: 1|+   c["d.e/f"]: x`},
		"items are matched by name": {
			`env: [{name: A, value: a}]`, `env: [{name: B}, {name: A, value: z}]`,
			`~ Deployment web|    env[A].value: a -> z|+   env[B].name: B`,
		},
		"their order counts": {
			`env: [{name: A}, {name: B}]`, `env: [{name: B}, {name: A}]`, `~ Deployment web|    env (order): [A] [B] -> [B] [A]`,
		},
		"other lists by line": {`args: [a, b]`, `args: [a, c]`, `~ Deployment web|    args:|      - a|-     - b|+     - c`},
		"an immutable field": {
			`spec: {selector: {app: a}, selectors: 1}`, `spec: {selector: {app: b}, selectors: 2}`,
			`~ Deployment web|    spec.selector.app (immutable): a -> b|    spec.selectors: 1 -> 2`,
		},
		"an immutable ConfigMap": {
			`kind: ConfigMap, immutable: true, data: {a: b}`, `kind: ConfigMap, immutable: true, data: {a: c}`,
			`~ ConfigMap web|    data.a (immutable): b -> c`,
		},
		"a new API version is the same object": {
			`apiVersion: policy/v1beta1, kind: Budget`, `apiVersion: policy/v1, kind: Budget`,
			`~ Budget web|    apiVersion: policy/v1beta1 -> policy/v1`,
		},
		"so is one that spells out its namespace": {
			`a: 1`, `a: 1, metadata: {name: web, namespace: shop}`, `~ Deployment web|+   metadata.namespace: shop`,
		},
		"a deletion": {`metadata: {name: web, namespace: other}`, ``, `- Deployment other/web`},
		"a hook that goes": {
			`metadata: {name: web, annotations: {helm.sh/hook: pre-install}}`, ``,
			`- Deployment web (hook) leaves the release, but is not deleted`,
		},
		"a new object": {``, `kind: Pod`, `+ Pod web|+   kind: Pod|+   metadata:|+     name: web`},
	} {
		var lines []string
		for _, line := range Lines(Objects(objects(t, test.before), objects(t, test.after))) {
			lines = append(lines, line.Text)
		}
		assert.Equal(t, test.want, strings.Join(lines, "|"), name)
	}
}

func TestAClaimWithoutAClassMayBeGivenOne(t *testing.T) {
	claim := func(spec string) Object {
		return objects(t, "apiVersion: v1, kind: PersistentVolumeClaim, spec: {"+spec+"}")[0]
	}
	assert.False(t, Refused(claim(""), claim("storageClassName: fast"), ".spec.storageClassName"))
	assert.True(t, Refused(claim(`storageClassName: ""`), claim("storageClassName: fast"), ".spec.storageClassName"))
}
