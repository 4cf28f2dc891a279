package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

// Warning is a finding that does not stop the workload.
type Warning struct {
	Path, Reason, Message string
}

type findings []Warning

func (f *findings) add(path, reason, format string, args ...any) {
	*f = append(*f, Warning{path, reason, fmt.Sprintf(format, args...)})
}

// Warnings returns the findings on a Function, in a stable order.
func Warnings(in Input) []Warning {
	var found findings
	if in.Package != nil && in.Settings.MayUsePackage(in.Function) {
		found.inModule(in.Function, in.Package)
	}
	found.inTopics(in.Function)
	found.inSubscription(in)
	found.inCredentials(in)
	return found
}

func (f *findings) inModule(fn *v1alpha1.Function, pkg *v1alpha1.Package) {
	module, declared := pkg.Spec.Modules[fn.Spec.Module]
	if !declared {
		f.add("spec.module", v1alpha1.ReasonUndeclaredModule,
			"Package %s declares no module %q: set spec.module to one of [%s]",
			pkg.Name, fn.Spec.Module, rollout.Names(slices.Sorted(maps.Keys(pkg.Spec.Modules))))
		return
	}
	var missing []string
	for key, item := range module.Config {
		if _, set := fn.Spec.Config[key]; item.Required && !set {
			missing = append(missing, key)
		}
	}
	slices.Sort(missing)
	if len(missing) > 0 {
		f.add("spec.config", v1alpha1.ReasonRequiredConfigMissing,
			"Module %s requires keys that spec.config lacks: %s", fn.Spec.Module, rollout.Names(missing))
	}
}

func (f *findings) inTopics(fn *v1alpha1.Function) {
	topics := inputTopics(fn)
	if len(topics) == 0 {
		f.add("spec.sources", v1alpha1.ReasonNoInputTopic,
			"There is no input topic, so the runtime exits at start: set spec.sources or spec.requestSource")
	}
	empty := func(e *v1alpha1.Endpoint) bool { return e != nil && e.Pulsar != nil && topicOf(e) == "" }
	if slices.ContainsFunc(append(inputs(fn), fn.Spec.Sink), empty) {
		f.add("spec.sources", v1alpha1.ReasonEmptyTopic,
			"A source or the sink has an empty topic: name one, or remove the entry")
	}
	if sink := topicOf(fn.Spec.Sink); slices.Contains(topics, sink) {
		f.add("spec.sink", v1alpha1.ReasonSinkFeedsSource,
			"Topic %s is both the sink and an input, so results come back as messages: use two topics", sink)
	}
}

func (f *findings) inSubscription(in Input) {
	var names []string
	for _, rival := range rivals(in) {
		names = append(names, NameOf(rival.Function))
	}
	if len(names) > 0 {
		f.add("spec.subscriptionName", v1alpha1.ReasonSharedSubscription,
			"Subscription %s on one of the input topics is also that of %s, and Functions that share one each get "+
				"only part of the messages: set spec.subscriptionName, to the same value on all of them if that is intended",
			in.Function.Subscription(), rollout.Names(slices.Compact(names)))
	}
}

func (f *findings) inCredentials(in Input) {
	if !credentialsWithheld(in) {
		return
	}
	effect := "connects without any"
	if kept := keptCredentials(in); kept.hasCredentials() {
		effect = "keeps those that it has, and gets no new ones"
	}
	f.add("spec.pulsarSecretRef", v1alpha1.ReasonCredentialsWithheld,
		"Namespace %s does not get the shared Pulsar credentials, so the Function %s: %s", in.Function.Namespace, effect, credentialsRemedy)
}
