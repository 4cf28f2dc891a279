package render

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/chartutil"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

// composeValues merges valuesFrom and values with Flux's own code, and finds out which part came from Secrets.
func (r *rendering) composeValues() (err error) {
	release := r.HelmRelease
	if r.values, err = r.merge(release.GetValues(), release.Spec.ValuesFrom); err != nil {
		return err
	}
	secretRefs := slices.DeleteFunc(slices.Clone(release.Spec.ValuesFrom), func(ref meta.ValuesReference) bool {
		return ref.Kind != "Secret"
	})
	fromSecrets, err := r.merge(nil, secretRefs)
	inEffect := leaves(r.values)
	for path, leaf := range leaves(fromSecrets) {
		if inEffect[path].value == leaf.value {
			r.secrets.Insert(path)
		}
	}
	if release.GetUpgrade().PreserveValues {
		r.note("upgrade.preserveValues is not taken into account")
	}
	return err
}

func (r *rendering) merge(values map[string]any, refs []meta.ValuesReference) (map[string]any, error) {
	merged, err := chartutil.ChartValuesFromReferences(
		context.Background(), logr.Discard(), parentReader{r: r}, r.HelmRelease.Namespace, values, refs...)
	if failed, found := errors.AsType[*chartutil.ErrValuesReference](err); found && (failed.Kind == "Secret" || r.Published != nil) {
		failed.Err = nil // a parser's message quotes what it read
	}
	if err != nil {
		return nil, plainError{cmp.Or(r.unread, err)}
	}
	return merged, nil
}

// parentReader is the one method of a client that Flux's code calls.
type parentReader struct {
	client.Client
	r *rendering
}

func (p parentReader) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	kind := reflect.TypeOf(into).Elem().Name()
	switch text, err := p.r.read(Query{"v1", kind, key.Namespace, key.Name}); {
	case err != nil:
		return err
	case text == nil:
		return apierrors.NewNotFound(corev1.Resource(kind), key.Name)
	default:
		return json.Unmarshal(text, into)
	}
}

func (r *rendering) read(query Query) ([]byte, error) {
	reply := r.ask(query)
	if reply.Error != "" {
		r.unread = fmt.Errorf("%s %s: %s", query.Kind, path.Join(query.Namespace, query.Name), reply.Error)
		return nil, r.unread
	}
	return reply.Object, nil
}

// ask asks the parent once for each object, so that all runs of a job see the same.
func (c *comparison) ask(query Query) answer {
	if _, known := c.answers[query]; !known {
		c.answers[query] = c.request(fromWorker{Query: &query})
	}
	return c.answers[query]
}

// lookup is Helm's template function of that name. Only the actual run asks the cluster.
func (r *rendering) lookup(query Query, earlier int, v variant) (map[string]any, error) {
	object := map[string]any{}
	switch {
	case v.actual:
		r.lookups = append(r.lookups, query)
	case v.noLookups:
		return object, nil
	case slices.Contains(r.lookups, query):
	case !v.conceal && earlier < len(r.lookups):
		// A chart that did not find its Secret under a scrambled name would generate new data, as if that came from the name.
		query = r.lookups[earlier]
	default:
		return object, nil
	}
	text, err := r.read(query)
	if err == nil && text != nil {
		err = utiljson.Unmarshal(text, &object)
	}
	if query.Kind == "Secret" {
		for _, secret := range helmchart.Flatten(object) {
			r.readSecret = true
			if v.conceal {
				scrambleSecret(secret)
			}
		}
	}
	return r.mask(object, nil, variant{conceal: v.conceal}), err
}
