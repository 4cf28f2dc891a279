package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const inFlight = 100

// stagedRollout is a workload's change under a cap, to targets that turn healthy by themselves.
type stagedRollout struct {
	workload
	source func(set) string
	// moved recognises a target that has the change. healthy is the status that it then gets, given its generation.
	moved   func(object) bool
	healthy string
}

var stagedRollouts = map[string]stagedRollout{
	"staged-releases": {
		workload: definitions,
		source:   func(s set) string { return definitionResource.in("", s.name) },
		moved:    hasNewChart,
		healthy: `{"status":{"observedGeneration":%[1]s,"conditions":[{"type":"Ready","status":"True","observedGeneration":%[1]s,
			"reason":"UpgradeSucceeded","message":"Simulated","lastTransitionTime":"2026-01-01T00:00:00Z"}]}}`,
	},
	"staged-functions": {
		workload: functions,
		source:   func(s set) string { return packageResource.in(s.name, "orders") },
		moved:    hasImage(newImage),
		healthy:  availableDeployment,
	},
	"staged-label": {
		workload: stagedByLabel(),
		source:   func(s set) string { return secretResource.in(s.name, "mail") },
		moved:    hasNewTemplate,
		healthy:  availableDeployment,
	},
}

const availableDeployment = `{"status":{"observedGeneration":%s,"replicas":1,"updatedReplicas":1,"readyReplicas":1,"availableReplicas":1}}`

func (w stagedRollout) measure(ctx context.Context, c *cluster, scenario string) ([]result, error) {
	sets := []set{{"fleet", c.stagedSize}, {smallPrefix, 1}}
	if err := w.prepare(ctx, c, sets); err != nil {
		return nil, fmt.Errorf("create the objects: %w", err)
	}
	err := c.admin.merge(ctx, w.source(sets[0]),
		`{"metadata":{"annotations":{"quintet.dev/max-in-flight":"%d","quintet.dev/soak":"0s"}}}`, inFlight)
	if err != nil {
		return nil, err
	}
	var provedAt sync.Map
	go w.simulateHealth(ctx, c.admin, c.healthyAfter, &provedAt)
	p, err := w.converge(ctx, c, sets)
	if err != nil {
		return nil, fmt.Errorf("before the change: %w", err)
	}
	before, beforeErr := p.usage()
	start := time.Now()
	if err := errors.Join(beforeErr, w.change(ctx, c.admin, sets[0])); err != nil {
		return nil, err
	}
	r := result{scenario: scenario, operator: w.operator, size: c.stagedSize}
	small, smallErr := w.timeSmallChange(ctx, c, sets[1], start, r.size/3)
	r.smallChanges = []time.Duration{small}
	err = errors.Join(
		smallErr,
		c.saveProfile(ctx, p, fmt.Sprint("profile?seconds=", 10+r.size/500), scenario+".cpu"),
		c.settle(ctx, p, func() error { return w.after(ctx, c.admin, sets) }),
		w.count(c, start, &r),
		c.observeRest(ctx, p, before, &r),
	)
	if err != nil {
		return nil, fmt.Errorf("after the change: %w", err)
	}
	var freed []time.Time
	for _, at := range provedAt.Range {
		freed = append(freed, at.(time.Time))
	}
	if r.slotWaits, err = slotWaits(freed, w.moves(r.requests), inFlight); err != nil {
		return nil, err
	}
	r.memory, err = p.usage()
	return []result{r}, err
}

// simulateHealth reports each generation of each target as healthy, and notes when it first did so for the change.
// That report comes after a delay.
func (w stagedRollout) simulateHealth(ctx context.Context, a *api, delay time.Duration, provedAt *sync.Map) {
	var reports errgroup.Group
	reports.SetLimit(plainClients)
	// The server ends a watch that falls behind.
	for ctx.Err() == nil {
		_ = a.watch(ctx, w.targets[0].in(""), func(o object) (bool, error) {
			generation := o.get("metadata", "generation")
			if generation == o.get("status", "observedGeneration") {
				return false, nil
			}
			report := func() error {
				if w.moved(o) && !strings.Contains(o.name(), smallPrefix) {
					provedAt.LoadOrStore(o.name(), time.Now())
				}
				if err := a.merge(ctx, w.targets[0].in(o.namespace(), o.name(), "status"), w.healthy, generation); err != nil && ctx.Err() == nil {
					log.Print(err)
				}
				return nil
			}
			if _, proved := provedAt.Load(o.name()); delay > 0 && w.moved(o) && !proved {
				time.AfterFunc(delay, func() { reports.Go(report) })
			} else {
				reports.Go(report)
			}
			return false, nil
		})
	}
}

// moves returns the time of the first write to each target. A later one removes its mark.
func (w stagedRollout) moves(requests []request) []time.Time {
	first := map[string]time.Time{}
	for _, r := range slices.Backward(requests) {
		if r.writes() && r.succeeded() && r.ObjectRef.Resource == w.targets[0].name {
			first[r.ObjectRef.Name] = r.Answered
		}
	}
	return slices.Collect(maps.Values(first))
}

// slotWaits returns, in order of length, how long each slot stood empty: the first to come free lets the first move
// past the cap happen, and so on.
func slotWaits(freed, moves []time.Time, slots int) (waits []time.Duration, _ error) {
	if len(freed) != len(moves) || len(moves) <= slots {
		return nil, fmt.Errorf("%d targets moved and %d turned healthy, with %d slots", len(moves), len(freed), slots)
	}
	slices.SortFunc(freed, time.Time.Compare)
	slices.SortFunc(moves, time.Time.Compare)
	for i, moved := range moves[slots:] {
		if moved.Before(freed[i]) {
			return nil, fmt.Errorf("move %d came while %d targets were in flight", slots+i+1, slots)
		}
		waits = append(waits, moved.Sub(freed[i]))
	}
	slices.Sort(waits)
	return waits, nil
}

func percentile(sorted []time.Duration, percent int) time.Duration {
	return sorted[(len(sorted)*percent+99)/100-1]
}
