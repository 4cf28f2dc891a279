package controller_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

func TestALargeFanOutAsksTheAppsBeforeItReportsOnThem(t *testing.T) {
	const apps = 100
	withHosts(t)
	n := newTenant(t)
	source := n.system("HOST", "old")
	var all []*v1alpha1.AppEnv
	for i := range apps {
		name := fmt.Sprint("many", i)
		n.manager(name, "running")
		all = append(all, n.appEnv(name, "", n.synced("HOST", "old")))
	}
	op := run(t, "--concurrent=2")
	env.WaitFor(t, source, func(c *assert.CollectT) { assert.EqualValues(c, apps, source.Status.Apps) })
	op.RequireQuiet(t)
	before := len(op.Writes())

	n.set(source, "new")
	for _, app := range all {
		env.WaitFor(t, app, func(c *assert.CollectT) {
			assert.Equal(c, "new", app.Envs[0].Value)
			assert.Equal(c, app.Generation, app.Status.ObservedGeneration)
		})
	}
	op.RequireQuiet(t)
	writes := slices.DeleteFunc(op.Writes()[before:], func(write string) bool { return !strings.Contains(write, "many") })
	require.Len(t, writes, 4*apps)
	early := slices.DeleteFunc(writes[:2*apps], func(write string) bool { return !strings.HasSuffix(write, "/status") })
	assert.Less(t, len(early), apps/4, "in order, half of the status writes would be in the first half")
}
