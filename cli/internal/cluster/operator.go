package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const defaultOperatorNamespace = "quintet-system"

// Operator is how an operator is installed, as far as a preview depends on that.
type Operator struct {
	Namespace string
	// Flags are those on its command line, by name. One that is given no value is "true".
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
		found.Doubt = fmt.Sprintf("the Deployment of the %s operator cannot be found or read, "+
			"so its default flags and the namespace %s are assumed", name, found.Namespace)
		return found, nil
	}
	found.Namespace = deployments.Items[0].Namespace
	found.Flags = flagsOf(found.Namespace, deployments.Items[0].Spec.Template.Spec)
	return found, nil
}

// flagsOf puts the command line together as the kubelet does, with the variables that the pod's spec spells out.
func flagsOf(namespace string, pod corev1.PodSpec) map[string]string {
	// A sidecar can have been injected in front of the operator.
	position := slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == "manager" })
	container := pod.Containers[max(0, position)]
	variables := []string{"$$", "$"}
	for _, variable := range slices.Backward(container.Env) {
		switch from := variable.ValueFrom; {
		case from == nil:
			variables = append(variables, "$("+variable.Name+")", variable.Value)
		case from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace":
			variables = append(variables, "$("+variable.Name+")", namespace)
		}
	}
	args := slices.Concat(container.Command[min(1, len(container.Command)):], container.Args)
	// An operator takes nothing but flags, so a word with no dash is the value of the flag before it.
	flags, name := map[string]string{}, ""
	for _, arg := range args {
		value := strings.NewReplacer(variables...).Replace(arg)
		if strings.HasPrefix(value, "-") {
			var given bool
			if name, value, given = strings.Cut(strings.TrimLeft(value, "-"), "="); !given {
				value = "true"
			}
		}
		flags[name] = value
		if name == "reconcile-deployment" { // Cozystack's spelling of --restart-kind
			deployment, _ := strconv.ParseBool(value)
			flags["restart-kind"] = map[bool]string{true: "Deployment", false: "DaemonSet"}[deployment]
		}
	}
	return flags
}
