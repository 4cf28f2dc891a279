package preview

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/paging"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
)

// IsSource reports whether a Secret or ConfigMap has either label that makes it one.
func IsSource(data client.Object) bool { return observe.Labelled(data) || pin.Labelled(data) }

// DirectUsers names, as Kind/name, the workloads that read a Secret or ConfigMap and for which nothing is staged.
func DirectUsers(ctx context.Context, reader client.Reader, source client.Object) (names []string, err error) {
	all, err := readers(ctx, reader, source)
	for _, w := range all {
		if !pin.Labelled(source) || w.Obstacle != "" {
			names = append(names, w.String())
		}
	}
	return names, err
}

func readers(ctx context.Context, reader client.Reader, source client.Object) (all []pin.Workload, _ error) {
	for _, list := range health.WorkloadLists() {
		err := paging.Each(ctx, reader, list, func(obj client.Object) error {
			if slices.Contains(pin.Reads(&pin.WorkloadOf(obj).Template.Spec), pin.RefOf(source)) {
				all = append(all, pin.WorkloadOf(obj.DeepCopyObject().(client.Object)))
			}
			return nil
		}, client.InNamespace(source.GetNamespace()))
		if err != nil {
			return nil, fmt.Errorf("find the workloads that read %s: %w", source.GetName(), err)
		}
	}
	return all, nil
}

// stagedReaders returns the workloads that are an object's targets by the label.
func stagedReaders(ctx context.Context, reader client.Reader, obj client.Object) ([]pin.Workload, error) {
	if source, _ := observe.SourceOf(obj); source == nil || !source.Key.HoldsData() || !pin.Labelled(obj) || pin.Refusal(obj) != "" {
		return nil, nil
	}
	all, err := readers(ctx, reader, obj)
	return slices.DeleteFunc(all, func(w pin.Workload) bool { return w.Obstacle != "" }), err
}

// planStaged adds to apps the workloads that would get other values from a source, and returns those that are new there.
func planStaged(ctx context.Context, reader client.Reader, source client.Object, apps map[string]App) (targets []rollout.Target, _ error) {
	workloads, err := stagedReaders(ctx, reader, source)
	if len(workloads) == 0 {
		return nil, err
	}
	held, err := heldBy(ctx, reader, source)
	if held == nil {
		return nil, err
	}
	wanted := pin.Content(source)
	for _, w := range workloads {
		has, target := held(w), rollout.NewTarget(w.Target(), w)
		if has != nil && has.Equal(wanted) {
			continue
		}
		app, known := apps[target.Name]
		target.Health = health.Of(w.Object)
		if !known {
			app = App{Namespace: w.GetNamespace(), Name: w.String(), Wave: target.Wave, Idle: target.Health == health.Idle}
			targets, app.Restarts = append(targets, target), []string{w.String()}
			if target.Suspended {
				app.Restarts, app.Deferred = nil, app.Restarts
			}
		}
		for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(pin.Values(has))), maps.Keys(pin.Values(wanted))) {
			before, had := has[key]
			if after, gets := wanted[key]; had != gets || !bytes.Equal(before, after) {
				app.Changed = append(app.Changed, key)
			}
		}
		slices.Sort(app.Changed)
		app.Changed = slices.Compact(app.Changed)
		apps[target.Name] = app
	}
	return targets, nil
}

// heldBy returns a function for what a workload's pods hold of a source. It is nil if the source is only now being
// labelled, which restarts nothing.
func heldBy(ctx context.Context, reader client.Reader, source client.Object) (func(pin.Workload) history.Data, error) {
	ref := pin.RefOf(source)
	read := func(name string) (client.Object, error) {
		kind, _ := ref.Split()
		obj := observe.DataKinds[kind]()
		return obj, reader.Get(ctx, client.ObjectKey{Namespace: source.GetNamespace(), Name: name}, obj)
	}
	stored, err := read(source.GetName())
	if err != nil || !pin.Labelled(stored) {
		return nil, client.IgnoreNotFound(err)
	}
	// Without the right to read the list or a copy, the stored source is the best guess.
	namespace, copies := &corev1.Namespace{}, map[string]history.Data{}
	_ = reader.Get(ctx, client.ObjectKey{Name: source.GetNamespace()}, namespace)
	entry, listed := pin.ListOf(namespace).Entries[ref]
	for _, copied := range entry.Copies {
		obj, err := read(copied.Name)
		if err != nil {
			obj = stored
		}
		copies[copied.Name] = pin.Content(obj)
	}
	return func(w pin.Workload) history.Data {
		if !listed {
			return pin.Content(stored)
		}
		name, _ := entry.Held(ref, w)
		return copies[name]
	}, nil
}
