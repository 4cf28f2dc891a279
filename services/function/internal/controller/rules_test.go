package controller_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

func TestAStrangersFailureCountsOnlyOnceTheOwnerSharesWithIt(t *testing.T) {
	w, _ := start(t, "--shared-package-namespaces=*")
	pkg := w.pkg(oneAtATime)
	own, elsewhere := w.function("own", `metadata: {labels: {quintet.dev/wave: "1"}}`), newWorld(t)
	stranger := elsewhere.function("stranger", w.refTo())
	w.succeed(own)
	elsewhere.succeed(stranger)
	w.outcome(pkg, 1, history.Good)

	w.setImage(pkg, "app:2")
	elsewhere.runs(stranger, "app:2")
	elsewhere.fail(stranger)
	w.runs(own, "app:2")
	w.prove(own)
	w.says(pkg, rollout.ReasonComplete, "unhealthy: "+elsewhere.ns+"/stranger")
	assert.Contains(t, meta.FindStatusCondition(pkg.Status.Conditions, "Warning").Message, elsewhere.ns)

	elsewhere.prove(stranger)
	w.edit(pkg, `metadata: {annotations: {quintet.dev/share-with: kubernetes.io/metadata.name=`+elsewhere.ns+`}}`)
	w.setImage(pkg, "app:3")
	elsewhere.runs(stranger, "app:3")
	elsewhere.fail(stranger)
	w.says(pkg, rollout.ReasonHalted, "failed: "+elsewhere.ns+"/stranger")
}

func TestARolloutWaitsForItsWindowAcrossSummerTimeAndARollbackDoesNot(t *testing.T) {
	clock := testenv.ClockOf(t)
	// Berlin's clocks go forward on the last Sunday of March, so 09:00 is 08:00 UTC on the Friday and 07:00 on the Monday.
	friday := time.Date(clock.Now().Year()+1, time.March, 29, 16, 30, 0, 0, time.UTC)
	for friday.Weekday() != time.Friday {
		friday = friday.AddDate(0, 0, -1)
	}
	monday := friday.AddDate(0, 0, 3).Add(-9*time.Hour - 30*time.Minute)
	clock.Advance(friday.Sub(clock.Now()))
	w, op := start(t)
	pkg := w.pkg(rollsBack, `metadata: {annotations: {quintet.dev/window: "CRON_TZ=Europe/Berlin * 9-16 * * MON-FRI", quintet.dev/target-timeout: 24h}}`)
	fn := w.fleet(pkg, "a")[0]
	w.setImage(pkg, "app:2")
	w.says(pkg, rollout.ReasonOutsideWindow, fmt.Sprint("opens at ", monday.Format(time.RFC3339)))
	op.RequireQuiet(t)
	assert.Equal(t, "app:1", imageOf(w.deployment(fn)))

	clock.Advance(monday.Sub(clock.Now()))
	w.runs(fn, "app:2")
	clock.Advance(10 * time.Hour)
	w.fail(fn)
	w.runs(fn, "app:1")

	w.edit(pkg, `metadata: {annotations: {quintet.dev/window: "* * 30 2 *", quintet.dev/retry: again}}`)
	w.says(pkg, rollout.ReasonInvalid, rollout.WindowAnnotation)
}

func TestANewTokenArrivesOnTheGoodImageOfAPackageThatIsRolledBack(t *testing.T) {
	w, op := start(t, "--pulsar-auth-params=token:old", allNamespaces)
	pkg := w.pkg(oneAtATime, rollsBack)
	fn := w.fleet(pkg, "a")[0]
	w.setImage(pkg, "app:2")
	w.runs(fn, "app:2")
	w.fail(fn)
	w.runs(fn, "app:1")
	w.prove(fn)
	before := w.deployment(fn)
	op.Stop()

	run(t, "--pulsar-auth-params=token:new", allNamespaces)
	w.config(fn, "token:new")
	assert.Equal(t, "app:1", imageOf(w.restarted(fn, before)))
	w.outcome(pkg, 2, history.RolledBack)
}

func TestADeploymentThatIsDeletedDuringAHaltIsRemadeOnTheGoodImage(t *testing.T) {
	w, _ := start(t)
	pkg := w.pkg(oneAtATime)
	fleet := w.fleet(pkg, "a", "b")
	w.setImage(pkg, "app:2")
	w.runs(fleet[0], "app:2")
	w.fail(fleet[0])
	w.outcome(pkg, 2, history.Halted)
	for _, fn := range fleet {
		w.remove(w.deployment(fn))
		w.runs(fn, "app:1")
		w.succeed(fn)
	}
	w.counts(pkg, v1alpha1.RolloutStatus{Total: 2, Waiting: 2})
	w.says(pkg, rollout.ReasonHalted, "failed: "+w.ns+"/a")
}
