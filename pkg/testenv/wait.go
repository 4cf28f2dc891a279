package testenv

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Timeout bounds every wait. It is long because only a failing test, or a starved machine, ever reaches it.
const Timeout = 90 * time.Second

const pollInterval = 25 * time.Millisecond

// Eventually repeats check until its assertions hold.
func Eventually(t testing.TB, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, Timeout, pollInterval)
}

// WaitFor reads obj again and again until check's assertions about it hold.
func (e *Env) WaitFor(t testing.TB, obj client.Object, check func(*assert.CollectT)) {
	t.Helper()
	key := client.ObjectKeyFromObject(obj)
	Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, e.Client.Get(background(t), key, obj))
		check(c)
	})
}

// WaitGone waits until obj no longer exists.
func (e *Env) WaitGone(t testing.TB, obj client.Object) {
	t.Helper()
	key := client.ObjectKeyFromObject(obj)
	Eventually(t, func(c *assert.CollectT) {
		err := e.Client.Get(background(t), key, obj.DeepCopyObject().(client.Object))
		assert.True(c, apierrors.IsNotFound(err), "%s still exists (error: %v)", key, err)
	})
}

// Events returns the Events about obj, which must have its UID. t may be the *assert.CollectT of a wait.
func (e *Env) Events(t require.TestingT, obj client.Object) []eventsv1.Event {
	var events eventsv1.EventList
	require.NoError(t, e.Client.List(context.Background(), &events, client.MatchingFields{"regarding.uid": string(obj.GetUID())}))
	return events.Items
}

// background is t's context, but still usable while t cleans up.
func background(t testing.TB) context.Context {
	return context.WithoutCancel(t.Context())
}
