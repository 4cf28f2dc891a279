package controller

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/lru"
)

// markedOnly remembers Deployments as they were before a change of their rollout mark. Any annotation gives a Deployment
// a new generation, so its Function would otherwise seem to be progressing until the Deployment controller has seen it.
type markedOnly struct{ before *lru.Cache }

func newMarkedOnly() markedOnly { return markedOnly{lru.New(1024)} }

// carryOver counts the status of the previous generation for this one, if the spec is the same.
func (r markedOnly) carryOver(d *appsv1.Deployment) {
	known, found := r.before.Get(d.UID)
	if !found {
		return
	}
	switch before := known.(*appsv1.Deployment); {
	case d.Status.ObservedGeneration > before.Generation:
		r.before.Remove(d.UID)
	case d.Status.ObservedGeneration == before.Generation && d.Generation == before.Generation+1 &&
		equality.Semantic.DeepEqual(d.Spec, before.Spec):
		d.Status.ObservedGeneration = d.Generation
	}
}

func (r markedOnly) transform(item any) (any, error) {
	if d, ok := item.(*appsv1.Deployment); ok {
		r.carryOver(d)
	}
	return slimDeployment(item)
}
