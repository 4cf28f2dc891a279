// Package workload delivers values on a plain cluster: in a Secret, followed by a restart of what uses it.
package workload

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// madeTogether is how long before its AppEnv a workload may be made by the same apply.
const madeTogether = time.Minute

// Delivery is one AppEnv's Secrets and targets. An object that does not exist has no resourceVersion.
type Delivery struct {
	env     *v1alpha1.AppEnv
	refs    []Ref
	badRefs error
	targets map[string]client.Object
	health  map[string]health.State
	// secret is the store. values only ever mirrors it, so that Flux cannot see a value before its record.
	secret, values *corev1.Secret
}

// Observe reads env's Secrets and then its targets, which therefore are never older than the record.
func Observe(ctx context.Context, reader client.Reader, env *v1alpha1.AppEnv, fluxServed bool, workloads *health.Workloads) (*Delivery, error) {
	named := func(name string) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: env.Namespace, Name: name}}
	}
	d := &Delivery{
		env: env, targets: map[string]client.Object{}, health: map[string]health.State{},
		secret: named(env.EnvSecretName()), values: named(env.ValuesSecretName()),
	}
	d.refs, d.badRefs = ParseTargets(env.Annotations[v1alpha1.DeliverToAnnotation])
	read := []client.Object{d.secret, d.values}
	for _, ref := range d.refs {
		target := Kinds[ref.Kind]()
		target.SetName(ref.Name)
		d.targets[ref.String()] = target
		if fluxServed || ref.Kind != helmv2.HelmReleaseKind {
			read = append(read, target)
		}
	}
	for _, obj := range read {
		key := client.ObjectKey{Namespace: env.Namespace, Name: obj.GetName()}
		if err := reader.Get(ctx, key, obj); client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
			return nil, fmt.Errorf("read %T %s: %w", obj, key, err)
		}
	}
	for name, target := range d.targets {
		d.health[name] = health.Of(target)
		if release, ok := target.(*helmv2.HelmRelease); ok {
			d.health[name] = workloads.Of(ctx, release)
		}
	}
	return d, nil
}

// secrets returns those that the operator keeps. Helm values that were once wanted stay current.
func (d *Delivery) secrets() []*corev1.Secret {
	if d.owns(d.values) ||
		slices.ContainsFunc(d.refs, func(ref Ref) bool { return ref.Kind == helmv2.HelmReleaseKind }) {
		return []*corev1.Secret{d.secret, d.values}
	}
	return []*corev1.Secret{d.secret}
}

// State describes the Secrets and the targets.
func (d *Delivery) State() plan.Delivery {
	state := plan.Delivery{Method: plan.InSecret, Version: d.env.ResourceVersion + "," + d.secret.ResourceVersion}
	if d.badRefs != nil {
		state.Blocked = new(status.Stalled("InvalidTarget", "%v", d.badRefs))
	}
	for _, secret := range d.secrets() {
		if exists(secret) && !d.owns(secret) {
			state.Blocked = new(status.Stalled("SecretNotOwned",
				"The Secret %s does not belong to this AppEnv: delete it, or rename the AppEnv", secret.Name))
		} else if suspend.Requested(secret) {
			state.Blocked = new(plan.Suspended("Secret/" + secret.Name))
		}
	}
	if d.owns(d.secret) {
		state.Stored, state.Record = fromData(d.secret.Data), plan.RecordOf(d.secret)
		state.NeedsRepair = d.metadataOutdated(d.secret) || d.valuesOutdated()
	}
	for _, ref := range d.refs {
		state.Targets = append(state.Targets, d.target(ref))
		state.Version += fmt.Sprint(",", d.targets[ref.String()].GetResourceVersion(), "/", d.health[ref.String()])
	}
	return state
}

func (d *Delivery) valuesOutdated() bool {
	if !slices.Contains(d.secrets(), d.values) {
		return false
	}
	wanted, err := helmValues(fromData(d.secret.Data))
	return err == nil && (d.metadataOutdated(d.values) || (!bytes.Equal(wanted, d.values.Data[valuesKey]) && d.suspendedRelease() == ""))
}

// suspendedRelease names one, or is empty. Flux would upgrade it unasked, so the values that all share must stay.
func (d *Delivery) suspendedRelease() string {
	for _, ref := range d.refs {
		if ref.Kind == helmv2.HelmReleaseKind && suspend.Requested(d.targets[ref.String()]) {
			return ref.String()
		}
	}
	return ""
}

func (d *Delivery) target(ref Ref) plan.Target {
	obj := d.targets[ref.String()]
	target := plan.Target{Name: ref.String(), AnyChange: ref.Kind == helmv2.HelmReleaseKind}
	secret, field, carrier := d.values.Name, "valuesFrom", metav1.Object(obj)
	if template := podTemplate(obj); template != nil {
		secret, field, carrier = d.secret.Name, "envFrom", template
	}
	switch use, used := useOf(obj, secret); {
	case !exists(obj):
		target.Unusable = new(status.Reconciling("TargetNotFound", "%s does not exist in this namespace", ref))
	case !used:
		target.Unusable = new(status.Stalled("SecretNotUsed",
			"%s does not use the Secret %s and is left alone: add it to %s", ref, secret, field))
	default:
		target.Revision, target.BurstRefilledAt = carrier.GetAnnotations()[revisionKey(d.env.Name)], plan.BurstRefilledAt(obj)
		target.Health, target.Suspended = d.health[ref.String()], suspend.Requested(obj)
		if health.MayHavePods(obj) {
			target.Workload = &health.Ref{Kind: ref.Kind, Namespace: d.env.Namespace, Name: ref.Name}
		}
		older := obj.GetCreationTimestamp().Add(madeTogether).Before(d.env.CreationTimestamp.Time)
		target.Use, target.Running = use, target.Revision != "" || (older && health.Of(obj) == health.Healthy)
	}
	if held := d.suspendedRelease(); target.AnyChange && held != "" {
		target.Busy = new(plan.Suspended(held))
	}
	return target
}

// Apply makes the step's write.
func (d *Delivery) Apply(ctx context.Context, c client.Client, step plan.Step) error {
	switch {
	case step.Action == plan.Restart:
		return d.restart(ctx, c, step)
	case step.Action != plan.Repair:
		return d.writeSecret(ctx, c, d.secret, func() {
			if step.Action == plan.Store {
				d.secret.Data = toData(step.Values)
			}
			step.Record.Apply(d.secret)
		})
	case d.metadataOutdated(d.secret):
		return d.writeSecret(ctx, c, d.secret, func() {})
	}
	if exists(d.values) && d.suspendedRelease() != "" {
		return d.writeSecret(ctx, c, d.values, func() {})
	}
	document, err := helmValues(fromData(d.secret.Data))
	if err != nil {
		return err
	}
	return d.writeSecret(ctx, c, d.values, func() { d.values.Data = map[string][]byte{valuesKey: document} })
}

// restart copies the revision to the pod template, which is itself what replaces the pods. A release is asked to
// reconcile, and Flux upgrades it because its values differ; forcing it would upgrade it twice.
func (d *Delivery) restart(ctx context.Context, c client.Client, step plan.Step) error {
	obj := d.targets[step.Target]
	before := obj.DeepCopyObject().(client.Object)
	annotate(obj, plan.BurstRefilledAnnotation, step.BurstRefilledAt.UTC().Format(time.RFC3339Nano))
	if template := podTemplate(obj); template != nil {
		annotate(template, revisionKey(d.env.Name), step.Record.Revision)
	} else {
		annotate(obj, revisionKey(d.env.Name), step.Record.Revision)
		annotate(obj, fluxmeta.ReconcileRequestAnnotation, step.Record.Revision)
	}
	return c.Patch(ctx, obj, guard.Patch(before))
}

func annotate(obj metav1.Object, key, value string) {
	if obj.GetAnnotations() == nil {
		obj.SetAnnotations(map[string]string{})
	}
	obj.GetAnnotations()[key] = value
}
