// Package cluster connects to the API server as kubectl would, and finds out what is installed there.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/cli/internal/kinds"
)

// firstContactTimeout applies unless --request-timeout is set.
const firstContactTimeout = 15 * time.Second

// Cluster is a connection under the caller's own identity.
type Cluster struct {
	Client    client.WithWatch
	Discovery discovery.DiscoveryInterface
	// Namespace is from -n or else the context, and NamespaceGiven tells which.
	Namespace      string
	NamespaceGiven bool

	config *rest.Config
	// resources holds, by group and version, what is served.
	resources map[string][]metav1.APIResource
}

// Connect returns once the API server has said which of the operators' kinds it serves.
func Connect(ctx context.Context, flags *genericclioptions.ConfigFlags) (*Cluster, error) {
	loader := flags.ToRawKubeConfigLoader()
	config, err := flags.ToRESTConfig()
	// Without any configuration the library falls back to a port on this machine.
	if raw, _ := loader.RawConfig(); clientcmd.IsEmptyConfig(err) ||
		(err == nil && config.Host == clientcmd.ClusterDefaults.Server &&
			*flags.APIServer+*flags.Context+raw.CurrentContext == "") {
		return nil, errors.New("no cluster is chosen; set KUBECONFIG, or use --kubeconfig or --context")
	} else if err != nil {
		return nil, err
	}
	config.QPS = -1 // few requests go at a time, and the server has its own fairness

	c := &Cluster{config: config, resources: map[string][]metav1.APIResource{}}
	if c.Namespace, c.NamespaceGiven, err = loader.Namespace(); err != nil {
		return nil, err
	}
	discoverer, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(config.Timeout, firstContactTimeout))
	defer cancel()
	for _, kind := range kinds.All() {
		group := kind.GroupVersion().String()
		if _, asked := c.resources[group]; asked {
			continue
		}
		var served metav1.APIResourceList
		if err := discoverer.RESTClient().Get().AbsPath("/apis", group).Do(ctx).Into(&served); client.IgnoreNotFound(err) != nil {
			return nil, unreachable(config.Host, err)
		}
		c.resources[group] = served.APIResources
	}
	c.Discovery = discoverer
	c.Client, err = client.NewWithWatch(config, client.Options{Scheme: kinds.Scheme()})
	return c, err
}

func unreachable(host string, err error) error {
	switch request, failed := errors.AsType[*url.Error](err); {
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the cluster at %s does not accept your credentials; log in again", host)
	case errors.Is(err, context.DeadlineExceeded):
		err = errors.New("no answer in time")
	case failed:
		err = request.Err
	}
	return fmt.Errorf("cannot reach the cluster at %s: %w", host, err)
}

// Serves reports whether the kind's CRD is installed.
func (c *Cluster) Serves(kind *kinds.Kind) bool { return c.serves(kind, kind.Plural) }

// KeepsStatus reports whether the installed CRD has a status subresource.
func (c *Cluster) KeepsStatus(kind *kinds.Kind) bool { return c.serves(kind, kind.Plural+"/status") }

func (c *Cluster) serves(kind *kinds.Kind, resource string) bool {
	return slices.ContainsFunc(c.resources[kind.GroupVersion().String()], func(r metav1.APIResource) bool {
		return r.Name == resource
	})
}

// Require returns an error if the kind is an operator's and is not served.
func (c *Cluster) Require(kind *kinds.Kind) error {
	if kind.Operator != "" && !kind.HoldsData() && !c.Serves(kind) {
		return fmt.Errorf("the cluster has no kind %s; install the %s operator", kind.Kind, kind.Operator)
	}
	return nil
}

// Blank returns an object that has only its identity, in the connection's namespace if its kind needs one.
func (c *Cluster) Blank(kind *kinds.Kind, name string) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(kind.GroupVersionKind)
	obj.SetName(name)
	if kind.Namespaced {
		obj.SetNamespace(c.Namespace)
	}
	return obj
}

// Missing rewords the error for an object that does not exist, to say where it was looked for. Others are unchanged.
func Missing(kind *kinds.Kind, obj client.Object, err error) error {
	if apierrors.IsNotFound(err) {
		return fmt.Errorf("there is no %s", kind.Title(obj.GetNamespace(), obj.GetName()))
	}
	return err
}
