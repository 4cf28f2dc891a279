package plan_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

func withPatches(in plan.Input, patches ...string) plan.Input {
	in.Function.Spec.Patches = nil
	for _, patch := range patches {
		in.Function.Spec.Patches = append(in.Function.Spec.Patches, v1alpha1.Patch{Patch: patch})
	}
	return in
}

func TestPatchesApplyInOrderAndCanBeTakenBack(t *testing.T) {
	in := running(t, "")
	original := in.Deployment
	in.Deployment = after(t, withPatches(in,
		"spec: {template: {spec: {nodeSelector: {disk: ssd}, containers: [{name: function, args: [first]}]}}}",
		`[{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "second"}]`,
		"- {op: add, path: /spec/template/metadata/annotations, value: {team: a}}",
	))
	pod := in.Deployment.Spec.Template
	assert.Equal(t, map[string]string{"disk": "ssd"}, pod.Spec.NodeSelector)
	assert.Equal(t, []string{"first", "second"}, pod.Spec.Containers[0].Args)
	assert.Equal(t, "app:1", pod.Spec.Containers[0].Image)
	assert.Equal(t, map[string]string{"team": "a", v1alpha1.ConfigDigestAnnotation: plan.Digest(in)}, pod.Annotations)

	assert.Equal(t, original, after(t, withPatches(in)))
}

func TestAPatchMayBeWrittenInManyWays(t *testing.T) {
	for name, patch := range map[string]string{
		"with a header":   "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: function-fn}\nspec: {minReadySeconds: 5}",
		"as JSON":         `{"spec": {"minReadySeconds": 5}}`,
		"with CRLF":       "spec:\r\n  minReadySeconds: 5\r\n",
		"with a BOM":      "\ufeffspec: {minReadySeconds: 5}",
		"indented":        "\n  # why\n  - {op: add, path: /spec/minReadySeconds, value: 5}",
		"in two parts":    "---\nspec: {minReadySeconds: 1}\n---\nspec: {minReadySeconds: 5}\n---\n",
		"with an anchor":  "spec: {revisionHistoryLimit: &n 5, minReadySeconds: *n}",
		"with empty maps": "metadata: {}\nspec: {minReadySeconds: 5, template: {}}",
	} {
		t.Run(name, func(t *testing.T) {
			assert.EqualValues(t, 5, after(t, withPatches(fresh(t, ""), patch)).Spec.MinReadySeconds)
		})
	}
}

func TestAPatchLeavesOtherValuesAlone(t *testing.T) {
	in := fresh(t, "")
	for i, value := range []string{"yes", "1e3", "017", "1:30", "2025-01-02", "null", "=", "<<", " a\n\tb\n", "\u007f\u0085😀"} {
		in.Function.Spec.Env = append(in.Function.Spec.Env, corev1.EnvVar{Name: string(rune('A' + i)), Value: value})
	}
	want := after(t, in).Spec.Template
	patched := after(t, withPatches(in, "spec: {minReadySeconds: 5}", "[{op: remove, path: /spec/replicas}]"))
	assert.Equal(t, want, patched.Spec.Template)
	assert.Nil(t, patched.Spec.Replicas)
}

func TestBadPatches(t *testing.T) {
	aliases := "a: &a [x, x, x, x, x, x, x, x, x]\n"
	for name := 'b'; name < 'k'; name++ {
		aliases += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 9) + "]\n"
	}
	doubling := "- {op: add, path: /spec/x, value: [" + strings.Repeat("a", 1000) + "]}\n" +
		strings.Repeat("- {op: copy, from: /spec/x, path: /spec/x/-}\n", 60)
	for patch, want := range map[string]string{
		"metadata: {name: other}":                              "name",
		"metadata: {namespace: other}":                         "namespace",
		"metadata: {finalizers: [a.b/c]}":                      "metadata, other than",
		"kind: StatefulSet":                                    "kind",
		"spec: {selector: {matchLabels: {a: b}}}":              "selector",
		"[{op: remove, path: /spec/selector}]":                 "selector",
		"[{op: remove, path: /metadata/ownerReferences}]":      "owner",
		"spec: {template: {metadata: {labels: null}}}":         "pod label function=fn",
		"$patch: delete":                                       "delete the Deployment",
		"spec: {template: {spec: {containers: [{image: x}]}}}": "merge key: name",
		"spec: {replica: 2}":                                   `unknown field "spec.replica"`,
		"spec: {replicas: many}":                               "spec.replicas",
		"spec: {paused: true, paused: false}":                  "already set",
		"spec: {template: {spec: {containers: [{}, 1]}}}":      "spec.patches[1]",
		"[{op: replace, path: /spec/missing/x, value: 1}]":     "/spec/missing/x",
		"[{op: frob, path: /spec}]":                            "frob",
		"[{op: replace, path: '', value: null}]":               "spec.patches[1]",
		"[null]":                                               "spec.patches[1]",
		"spec: [":                                              "line 1",
		"patches/memory.yaml":                                  "files and URLs are not read",
		"http://127.0.0.1:1/patch.yaml":                        "files and URLs are not read",
		"path: patches/memory.yaml":                            `unknown field "path"`,
		aliases:                                                "excessive aliasing",
		doubling:                                               "grows past",
	} {
		blocked := plan.Function(withPatches(fresh(t, ""), "spec: {minReadySeconds: 5}", patch)).Blocked
		require.NotNil(t, blocked, patch)
		assert.Equal(t, v1alpha1.ReasonInvalidPatch, blocked.Reason)
		assert.Contains(t, blocked.Message, "spec.patches[1]")
		assert.Contains(t, blocked.Message, want)
	}
}
