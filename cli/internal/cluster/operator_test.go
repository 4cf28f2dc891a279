package cluster

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
)

func TestFlagsAreReadAsTheOperatorReadsThem(t *testing.T) {
	for name, test := range map[string]struct{ command, args, flag, want string }{
		"a value after a space":    {"", "--leader-elect --restart-name api", "restart-name", "api"},
		"a flag that sets another": {"", "--reconcile-deployment=0", "restart-kind", "DaemonSet"},
		"the last of two":          {"", "--reconcile-deployment --restart-kind=none", "restart-kind", "none"},
		"flags in the command":     {"/appenv -trust-app-owner", "--from-a-later-release", "trust-app-owner", "true"},
		"a variable":               {"", "--restart-namespace=$(TARGET)-$(POD_NAMESPACE)", "restart-namespace", "ops-system"},
	} {
		flags := flagsOf("system", corev1.PodSpec{Containers: []corev1.Container{{Name: "proxy"}, {
			Name: "manager", Command: strings.Fields(test.command), Args: strings.Fields(test.args), Env: []corev1.EnvVar{
				{Name: "TARGET", Value: "ops"},
				{Name: "POD_NAMESPACE", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.namespace"}}},
			},
		}}})
		assert.Equal(t, test.want, flags[test.flag], name)
	}
}
