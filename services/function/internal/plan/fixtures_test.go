package plan_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

// function returns the Function ns/fn, with YAML merged into its spec.
func function(t testing.TB, spec string) *v1alpha1.Function {
	t.Helper()
	fn := &v1alpha1.Function{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "fn", UID: "uid"}}
	for _, text := range []string{`{package: pkg, module: run, sources: [{pulsar: {topic: in}}]}`, spec} {
		require.NoError(t, yaml.UnmarshalStrict([]byte(text), &fn.Spec))
	}
	return fn
}

func packageOf(image string) *v1alpha1.Package {
	return &v1alpha1.Package{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "pkg"},
		Spec: v1alpha1.PackageSpec{
			FunctionType: v1alpha1.FunctionType{Cloud: &v1alpha1.CloudType{Image: image}},
			Modules: map[string]v1alpha1.Module{
				"run":    {},
				"strict": {Config: map[string]v1alpha1.ConfigItem{"key": {Required: true}, "spare": {}}},
			},
		},
	}
}

// fresh is the input for a Function that has nothing yet.
func fresh(t testing.TB, spec string) plan.Input {
	t.Helper()
	return plan.Input{
		Settings: plan.Settings{
			Pulsar:                  plan.Pulsar{ServiceURL: "pulsar://shared", AuthPlugin: "token", AuthParams: "token:abc"},
			AuthNamespaces:          plan.Namespaces{"*"},
			SharedPackageNamespaces: plan.Namespaces{"*"},
		},
		Function: function(t, spec), Package: packageOf("app:1"), FreshKey: []byte("key"),
	}
}

// running is the input once the first plan has been carried out.
func running(t testing.TB, spec string) plan.Input {
	t.Helper()
	in := fresh(t, spec)
	steps := plan.Function(in)
	require.Nil(t, steps.Blocked)
	in.Secret, in.Deployment, in.FreshKey = steps.Secret, steps.Create, []byte("unused")
	in.Function.Labels = map[string]string{v1alpha1.PackageLabel: steps.PackageLabel}
	return in
}

// after returns the Deployment as the plan leaves it.
func after(t *testing.T, in plan.Input) *appsv1.Deployment {
	t.Helper()
	steps := plan.Function(in)
	require.Nil(t, steps.Blocked)
	switch {
	case steps.Create != nil:
		return steps.Create
	case steps.Patch == nil:
		return in.Deployment
	}
	patched, err := plan.Patched(in.Deployment, steps.Patch)
	require.NoError(t, err)
	return patched
}
