package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

// listeners maps the name of a container port to the loopback address that stands for it.
type listeners map[string]struct {
	port    int32
	address string
}

// localize moves the listen address in a flag, and any URL of the operator's own Service, to loopback.
func (l listeners) localize(service, text string) (string, error) {
	for _, listener := range l {
		if flag, ok := strings.CutSuffix(text, fmt.Sprintf("-bind-address=:%d", listener.port)); ok {
			return flag + "-bind-address=" + listener.address, nil
		}
		for _, domain := range []string{"", ".svc", ".svc.cluster.local", ".svc.cluster.local."} {
			text = strings.ReplaceAll(text, fmt.Sprintf("//%s.%s%s:%d", service, Namespace, domain, listener.port), "//"+listener.address)
		}
	}
	if strings.Contains(text, "-bind-address=:") {
		return "", fmt.Errorf("%s names a port that the container does not declare", text)
	}
	return text, nil
}

// localCommand does the kubelet's part: it resolves a container's arguments and environment.
func (o *Operator) localCommand(ctx context.Context, container corev1.Container) (args, env []string, err error) {
	for _, port := range container.Ports {
		listener := o.listeners[port.Name]
		listener.port = port.ContainerPort
		if listener.address == "" {
			if listener.address, err = testenv.PickAddress(); err != nil {
				return nil, nil, err
			}
		}
		o.listeners[port.Name] = listener
	}
	var expansions []string
	for _, variable := range container.Env {
		value, ok, err := o.valueOf(ctx, container, variable)
		if err != nil {
			return nil, nil, fmt.Errorf("variable %s: %w", variable.Name, err)
		}
		if variable.ValueFrom == nil {
			value = strings.NewReplacer(expansions...).Replace(value)
		}
		if ok {
			env = append(env, variable.Name+"="+value)
			expansions = append(expansions, "$("+variable.Name+")", value)
		}
	}
	for _, arg := range container.Args {
		arg, err := o.listeners.localize("quintet-"+o.name, strings.NewReplacer(expansions...).Replace(arg))
		if err != nil {
			return nil, nil, err
		}
		args = append(args, arg)
	}
	return args, env, nil
}

func (o *Operator) valueOf(ctx context.Context, container corev1.Container, variable corev1.EnvVar) (value string, found bool, err error) {
	switch from := variable.ValueFrom; {
	case from == nil:
		return variable.Value, true, nil
	case from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace":
		return Namespace, true, nil
	case from.ResourceFieldRef != nil && from.ResourceFieldRef.Resource == "limits.memory":
		// A container with no limit is told its node's memory.
		limit := cmp.Or(container.Resources.Limits.Memory().Value(), 16<<30)
		return fmt.Sprint(limit / max(1, from.ResourceFieldRef.Divisor.Value())), true, nil
	case from.SecretKeyRef != nil:
		ref := from.SecretKeyRef
		var secret corev1.Secret
		if err := o.sandbox.Client.Get(ctx, client.ObjectKey{Namespace: Namespace, Name: ref.Name}, &secret); client.IgnoreNotFound(err) != nil {
			return "", false, err
		}
		data, ok := secret.Data[ref.Key]
		if !ok && !ptr.Deref(ref.Optional, false) {
			return "", false, fmt.Errorf("there is no Secret %s with the key %s", ref.Name, ref.Key)
		}
		return string(data), ok, nil
	default:
		return "", false, fmt.Errorf("the sandbox cannot resolve %v", from)
	}
}
