package preview

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
	"github.com/quintet-dev/quintet/services/appenv/internal/workload"
)

// Workloads returns, by namespace/name, what runs an AppEnv, or each target of a source.
// An Olares app has no workloads that can be seen. It reads no Secret.
func Workloads(ctx context.Context, reader client.Reader, options Options, obj client.Object) (map[string][]health.Ref, error) {
	var users []*v1alpha1.AppEnv
	if env, ok := obj.(*v1alpha1.AppEnv); ok {
		users = append(users, env)
	} else if source, _ := observe.SourceOf(obj); source != nil && forApps(source) {
		var all v1alpha1.AppEnvList
		err := reader.List(ctx, &all)
		if err != nil {
			return nil, fmt.Errorf("list AppEnvs: %w", err)
		}
		referrers := slices.DeleteFunc(all.Items, func(env v1alpha1.AppEnv) bool { return !refersTo(&env, source) })
		sources := &catalog{Reader: reader, touched: []plan.Source{*source}}
		if users, err = sources.observer(options).Users(ctx, referrers, source); err != nil {
			return nil, err
		}
	}
	workloads := map[string][]health.Ref{}
	staged, err := stagedReaders(ctx, reader, obj)
	for _, w := range staged {
		workloads[w.Target()] = []health.Ref{{Kind: w.Kind, Namespace: w.GetNamespace(), Name: w.GetName()}}
	}
	for _, env := range users {
		name := env.Namespace + "/" + env.Name
		targets, _ := workload.ParseTargets(env.Annotations[v1alpha1.DeliverToAnnotation])
		for _, target := range targets {
			workloads[name] = append(workloads[name], health.Ref{Kind: target.Kind, Namespace: env.Namespace, Name: target.Name})
		}
	}
	return workloads, err
}

// Restore gives a source the value or the data of an earlier revision.
func Restore(obj client.Object, revision history.Data) {
	switch obj := obj.(type) {
	case *v1alpha1.SystemEnv:
		plan.Restore(&obj.Variable, revision)
	case *v1alpha1.UserEnv:
		plan.Restore(&obj.Variable, revision)
	case *corev1.Secret:
		obj.Data = revision
	case *corev1.ConfigMap:
		wasBinary := obj.BinaryData
		obj.Data, obj.BinaryData = map[string]string{}, map[string][]byte{}
		for key, value := range pin.Values(revision) {
			_, binary := wasBinary[key]
			if pin.Labelled(obj) {
				binary = slices.Contains(strings.Split(string(revision[pin.BinaryKeys]), ","), key)
			}
			if binary || !utf8.Valid(value) {
				obj.BinaryData[key] = value
			} else {
				obj.Data[key] = string(value)
			}
		}
	}
}
