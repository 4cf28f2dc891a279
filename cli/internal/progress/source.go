package progress

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/cli/internal/kinds"
)

const (
	// pageSize is small because a version in the store can hold half a megabyte.
	pageSize = 100
	// redrawInterval gathers the changes of a busy cluster.
	redrawInterval = 100 * time.Millisecond
)

// Source is the objects of one kind. Namespace and Name narrow it, if set.
type Source struct {
	Client          client.WithWatch
	Kind            *kinds.Kind
	Namespace, Name string
}

func (s Source) request() (*unstructured.UnstructuredList, []client.ListOption) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(s.Kind.GroupVersion().WithKind(s.Kind.Kind + "List"))
	var opts []client.ListOption
	if s.Kind.Namespaced {
		opts = append(opts, client.InNamespace(s.Namespace))
	}
	if s.Name != "" {
		opts = append(opts, client.MatchingFields{"metadata.name": s.Name})
	}
	return list, opts
}

// List returns the rows, and the resource version that a watch can go on from.
func (s Source) List(ctx context.Context) (rows []Row, version string, err error) {
	for next := ""; ; {
		page, opts := s.request()
		if err := s.Client.List(ctx, page, append(opts, client.Limit(pageSize), client.Continue(next))...); err != nil {
			return nil, "", err
		}
		for i := range page.Items {
			rows = append(rows, RowOf(s.Kind, &page.Items[i]))
		}
		if next = page.GetContinue(); next == "" {
			return rows, page.GetResourceVersion(), nil
		}
	}
}

// update changes the rows of one source.
type update func(rows map[client.ObjectKey]Row)

// follow lists, watches for as long as the server allows, and starts again. It ends only with an error.
func (s Source) follow(ctx context.Context, send func(update)) error {
	for {
		listed, version, err := s.List(ctx)
		if err != nil {
			return err
		}
		send(func(rows map[client.ObjectKey]Row) {
			clear(rows)
			for _, row := range listed {
				rows[row.key()] = row
			}
		})
		list, opts := s.request()
		watcher, err := s.Client.Watch(ctx, list, append(opts, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: version}})...)
		if apierrors.IsForbidden(err) {
			return err
		} else if err == nil {
			s.relay(watcher, send)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

func (s Source) relay(watcher watch.Interface, send func(update)) {
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		obj, ok := event.Object.(*unstructured.Unstructured)
		if !ok || event.Type == watch.Error {
			return
		}
		row := RowOf(s.Kind, obj)
		send(func(rows map[client.ObjectKey]Row) {
			if rows[row.key()] = row; event.Type == watch.Deleted {
				delete(rows, row.key())
			}
		})
	}
}

func (r Row) key() client.ObjectKey { return client.ObjectKey{Namespace: r.Namespace, Name: r.Name} }

// Watch shows all rows at the start and after changes, until show returns an error or a source fails.
func Watch(ctx context.Context, sources []Source, show func([]Row) error) error {
	group, ctx := errgroup.WithContext(ctx)
	tables, updates := make([]map[client.ObjectKey]Row, len(sources)), make(chan func())
	for i, source := range sources {
		group.Go(func() error {
			return source.follow(ctx, func(change update) {
				select {
				case <-ctx.Done():
				case updates <- func() {
					if tables[i] == nil {
						tables[i] = map[client.ObjectKey]Row{}
					}
					change(tables[i])
				}:
				}
			})
		})
	}
	group.Go(func() error {
		var redraw <-chan time.Time
		for {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case apply := <-updates:
				apply()
				if redraw == nil && !slices.ContainsFunc(tables, func(rows map[client.ObjectKey]Row) bool { return rows == nil }) {
					redraw = time.After(redrawInterval)
				}
			case <-redraw:
				redraw = nil
				if err := show(flatten(tables)); err != nil {
					return err
				}
			}
		}
	})
	return group.Wait()
}

func flatten(tables []map[client.ObjectKey]Row) (all []Row) {
	for _, rows := range tables {
		all = append(all, slices.SortedFunc(maps.Values(rows), func(a, b Row) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
		})...)
	}
	return all
}
