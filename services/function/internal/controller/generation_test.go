package controller

import (
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
)

func TestOnlyAChangeOfMarkKeepsADeploymentsStatus(t *testing.T) {
	for name, test := range map[string]struct {
		generation, observed, want int64
		paused                     bool
	}{
		"the mark alone":           {generation: 3, observed: 2, want: 3},
		"another spec":             {generation: 3, observed: 2, want: 2, paused: true},
		"a change and its undoing": {generation: 4, observed: 2, want: 2},
		"a status that was behind": {generation: 3, observed: 1, want: 1},
	} {
		memory, before, after := newMarkedOnly(), &appsv1.Deployment{}, &appsv1.Deployment{}
		before.Generation, after.Generation, after.Status.ObservedGeneration, after.Spec.Paused = 2, test.generation, test.observed, test.paused
		memory.before.Add(before.UID, before)
		memory.carryOver(after)
		assert.Equal(t, test.want, after.Status.ObservedGeneration, name)
	}
}
