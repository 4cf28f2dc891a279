package cluster

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const defaultOperatorNamespace = "quintet-system"

// Operator is how an operator is installed, as far as a preview depends on that.
type Operator struct {
	Namespace string
	// Flags are those given as --name=value, as the charts give them.
	Flags map[string]string
	// Doubt, if set, says why these are only the defaults.
	Doubt string
}

// Operator reads an operator's Deployment. With no namespace it looks in the usual one, and then in all.
func (c *Cluster) Operator(ctx context.Context, name, namespace string) (Operator, error) {
	labels := client.MatchingLabels{"app.kubernetes.io/name": name, "app.kubernetes.io/part-of": "quintet"}
	found := Operator{Namespace: cmp.Or(namespace, defaultOperatorNamespace), Flags: map[string]string{}}
	var deployments appsv1.DeploymentList
	err := c.Client.List(ctx, &deployments, labels, client.InNamespace(found.Namespace))
	if len(deployments.Items) == 0 && namespace == "" {
		err = c.Client.List(ctx, &deployments, labels)
	}
	switch {
	case err != nil && !apierrors.IsForbidden(err):
		return found, err
	case len(deployments.Items) != 1:
		found.Doubt = fmt.Sprintf("the Deployment of the %s operator cannot be found or read, so its default flags and the namespace %s are assumed",
			name, found.Namespace)
		return found, nil
	}
	found.Namespace = deployments.Items[0].Namespace
	for _, arg := range deployments.Items[0].Spec.Template.Spec.Containers[0].Args {
		flag, value, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		found.Flags[flag] = value
	}
	return found, nil
}
