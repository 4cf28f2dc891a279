package controller

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
	"github.com/quintet-dev/quintet/services/appgroup/internal/survey"
)

func TestAWorkerWaitsForANewTaskButNotForLong(t *testing.T) {
	for takes, want := range map[time.Duration]time.Duration{time.Second: time.Second, time.Hour: maxWorkerWait} {
		synctest.Test(t, func(t *testing.T) {
			tasks, start := &tasks{ctx: t.Context()}, time.Now()
			defer tasks.dropAll("shop")
			tasks.poll(taskKey{"shop", plan.Forward}, "spec", time.Minute,
				func(ctx context.Context) (*survey.Proposal, error) {
					select {
					case <-time.After(takes):
					case <-ctx.Done():
					}
					return &survey.Proposal{}, nil
				})
			for _, group := range []string{"other", "shop", "shop"} {
				tasks.awaitNew(group)
			}
			assert.Equal(t, want, time.Since(start))
		})
	}
}
