package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

// checkSubscription keeps a Function from taking part of another's messages by accident. Whoever consumes already goes on.
func checkSubscription(in Input) *status.Outcome {
	fn, others := in.Function, rivals(in)
	if fn.Spec.SubscriptionName != "" || len(others) == 0 {
		return nil
	}
	own := consumed(in)
	added := slices.DeleteFunc(claims(fn, false), func(claim string) bool { return slices.Contains(own, claim) })
	for _, rival := range others {
		if overlap(added, consumed(rival)) && !otherBroker(in, rival) {
			return stall(v1alpha1.ReasonSharedSubscription, "Function %s has the subscription %s on one of the input topics, "+
				"and would lose part of its messages: set spec.subscriptionName", NameOf(rival.Function), fn.Subscription())
		}
	}
	return nil
}

// rivals returns the peers whose spec collides with the Function's, in a stable order.
func rivals(in Input) []Input {
	contested := RivalClaims(in.Function)
	found := slices.DeleteFunc(slices.Clone(in.Peers), func(peer Input) bool {
		return NameOf(peer.Function) == NameOf(in.Function) || !overlap(Claims(peer.Function), contested)
	})
	slices.SortFunc(found, func(a, b Input) int { return strings.Compare(NameOf(a.Function), NameOf(b.Function)) })
	return found
}

// consumed returns the subscriptions that the Function's pods were given, which an edit of its spec may be ahead of.
func consumed(in Input) []string {
	if file, ok := storedConfig(in); ok {
		spec := v1alpha1.FunctionSpec{SubscriptionName: file.SubscriptionName, Sources: file.Sources, RequestSource: file.RequestSource}
		return claims(&v1alpha1.Function{Spec: spec}, false)
	}
	if in.Started || owned(in.Function, in.Deployment) != nil {
		return claims(in.Function, false)
	}
	return nil
}

// otherBroker reports whether a Secret of its own takes either Function to another broker than the other's.
func otherBroker(in, rival Input) bool {
	pulsar, _ := pulsarFor(in)
	file, ok := storedConfig(rival)
	return ok && file.Pulsar.ServiceURL != pulsar.ServiceURL &&
		(in.Function.Spec.PulsarSecretRef != nil || rival.Function.Spec.PulsarSecretRef != nil)
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(claim string) bool { return slices.Contains(b, claim) })
}

// Claims identifies each subscription that the Function consumes from, and whether it named it.
func Claims(fn *v1alpha1.Function) []string {
	return claims(fn, fn.Spec.SubscriptionName != "")
}

// RivalClaims are the Claims that collide with the Function's by accident.
// Functions that all spell a subscription out are taken to share it on purpose.
func RivalClaims(fn *v1alpha1.Function) []string {
	if fn.Spec.SubscriptionName != "" {
		return claims(fn, false)
	}
	return append(claims(fn, false), claims(fn, true)...)
}

func claims(fn *v1alpha1.Function, named bool) []string {
	keys := inputTopics(fn)
	for i, topic := range keys {
		keys[i] = fmt.Sprintf("%t %q %s", named, fn.Subscription(), topic)
	}
	return keys
}

func inputs(fn *v1alpha1.Function) []*v1alpha1.Endpoint {
	endpoints := []*v1alpha1.Endpoint{fn.Spec.RequestSource}
	for i := range fn.Spec.Sources {
		endpoints = append(endpoints, &fn.Spec.Sources[i])
	}
	return endpoints
}

func inputTopics(fn *v1alpha1.Function) []string {
	var topics []string
	for _, input := range inputs(fn) {
		if topic := topicOf(input); topic != "" {
			topics = append(topics, topic)
		}
	}
	return topics
}

// topicOf returns the endpoint's topic in full, as Pulsar completes a short name.
func topicOf(e *v1alpha1.Endpoint) string {
	if e == nil || e.Pulsar == nil {
		return ""
	}
	switch topic := strings.TrimSpace(e.Pulsar.Topic); {
	case topic == "" || strings.Contains(topic, "://"):
		return topic
	case strings.Contains(topic, "/"):
		return "persistent://" + topic
	default:
		return "persistent://public/default/" + topic
	}
}
