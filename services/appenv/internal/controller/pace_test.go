package controller_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestEditsWithinTheSettleWindowAreOneRestart(t *testing.T) {
	withHosts(t)
	run(t, "--settle=1s")
	n := newTenant(t)
	host, port := n.system("HOST", "a"), n.system("PORT", "1")
	plain, web := n.plainApp("web", n.ref("HOST"), n.ref("PORT"))
	hosted, manager := n.olaresApp("wiki", "running", n.synced("HOST", "a"), n.synced("PORT", "1"))

	n.set(host, "b")
	time.Sleep(200 * time.Millisecond)
	n.set(port, "2")

	n.waitDelivered(plain, "PORT", "2")
	n.waitDelivered(hosted, "PORT", "2")
	assert.Equal(t, []string{"b", "b"}, []string{n.value(plain, "HOST"), n.value(hosted, "HOST")})
	assert.Equal(t, []int{1, 1}, []int{n.restarts(web), n.restarts(manager)})
}

func TestAFlappingSourceRestartsAHandfulOfTimes(t *testing.T) {
	const interval = 1500 * time.Millisecond
	run(t, "--settle=5ms", "--restart-interval="+interval.String())
	n := newTenant(t)
	source := n.system("MODE", "start")
	app, web := n.plainApp("web", n.ref("MODE"))

	start := time.Now()
	for flip := range 59 {
		n.set(source, strconv.Itoa(flip%2))
		time.Sleep(15 * time.Millisecond)
	}
	n.set(source, "last")

	n.waitDelivered(app, "MODE", "last")
	assert.LessOrEqual(t, n.restarts(web), 3+int(time.Since(start)/interval))
}
