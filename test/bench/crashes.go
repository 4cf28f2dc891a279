package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

var replicaSetResource = resource{"/apis/apps/v1", "replicasets"}

const (
	releasePodSpec = `{containers: [{name: app, image: "registry.example.com/redis:1"}]}`
	// releaseWorkload makes a Deployment, or with an owner its ReplicaSet.
	releaseWorkload = `
metadata:
  name: %[1]s
  labels: {app: %[1]s, helm.toolkit.fluxcd.io/name: %[1]s, helm.toolkit.fluxcd.io/namespace: fleet}
  ownerReferences: [%[2]s]
spec: {selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}}, spec: ` + releasePodSpec + `}}`
	releasePod     = `{metadata: {name: %[1]s, labels: {app: %[1]s}, ownerReferences: [%[2]s]}, spec: ` + releasePodSpec + `}`
	workloadStatus = `{"status":{"observedGeneration":1,"replicas":1,"updatedReplicas":1,"readyReplicas":%[1]d,"availableReplicas":%[1]d}}`
	crashingStatus = `{"status":{"containerStatuses":[{"name":"app","restartCount":5,"state":{"waiting":{"reason":"CrashLoopBackOff"}},
		"lastState":{"terminated":{"exitCode":1,"finishedAt":%q}}}]}}`
)

// measureCrashes prints what it costs to follow ready releases, and then to find that all their pods crash.
func measureCrashes(ctx context.Context, c *cluster) ([]result, error) {
	a, fleet := c.admin, set{"fleet", baseSize}
	if err := errors.Join(definitions.populate(ctx, a, fleet), addReadyWorkloads(ctx, a, fleet)); err != nil {
		return nil, err
	}
	p, err := definitions.converge(ctx, c, []set{fleet})
	if err != nil {
		return nil, err
	}
	defer p.stop()
	err = each(ctx, fleet.size, func(i int) error {
		return a.merge(ctx, releaseResource.in(fleet.name, fleet.item(i), "status"), stagedRollouts["staged-releases"].healthy, "1")
	})
	if err = errors.Join(err, c.awaitQuiet(ctx, p), c.printMinute(ctx, p, "all healthy")); err != nil {
		return nil, err
	}

	start := time.Now()
	err = each(ctx, fleet.size, func(i int) error {
		return errors.Join(
			a.merge(ctx, podResource.in(fleet.name, fleet.item(i), "status"), crashingStatus, time.Now().Format(time.RFC3339)),
			a.merge(ctx, deploymentResource.in(fleet.name, fleet.item(i), "status"), workloadStatus, 0))
	})
	for _, want := range []string{" targets failing", fmt.Sprintf("%[1]d of %[1]d targets failing", fleet.size)} {
		err = errors.Join(err, a.watch(ctx, definitionResource.in(""), func(definition object) (bool, error) {
			return strings.Contains(fmt.Sprint(definition), want), nil
		}))
		fmt.Printf("crashes: the status says %q after %.0f s\n", want, time.Since(start).Seconds())
	}
	return nil, errors.Join(err, c.printMinute(ctx, p, "all crashing"))
}

func addReadyWorkloads(ctx context.Context, a *api, s set) error {
	owners := make(map[string]string, s.size)
	for _, level := range []struct {
		resource
		kind, manifest string
	}{{deploymentResource, "Deployment", releaseWorkload}, {replicaSetResource, "ReplicaSet", releaseWorkload}, {podResource, "Pod", releasePod}} {
		err := each(ctx, s.size, func(i int) error {
			return a.create(ctx, level.in(s.name), level.manifest, s.item(i), owners[s.item(i)])
		})
		err = errors.Join(err, a.expect(ctx, level.resource, s.size, func(o object) bool {
			owners[o.name()] = fmt.Sprintf("{apiVersion: apps/v1, kind: %s, name: %s, uid: %s, controller: true}", level.kind, o.name(), o.get("metadata", "uid"))
			return true
		}))
		if err != nil {
			return err
		}
	}
	return each(ctx, s.size, func(i int) error {
		return a.merge(ctx, deploymentResource.in(s.name, s.item(i), "status"), workloadStatus, 1)
	})
}

func (c *cluster) printMinute(ctx context.Context, p *process, title string) error {
	start := time.Now()
	before, beforeErr := p.usage()
	slept := sleep(ctx, time.Minute)
	after, afterErr := p.usage()
	requests, auditErr := c.audit.since(start)
	writes := countWrites(requests)
	fmt.Printf("crashes: a minute with %s: %d reads, %d writes, %.1f%% of a core, peak %.0f MiB\n",
		title, len(requests)-writes, writes, 100*(after.cpu-before.cpu).Minutes(), after.peak)
	return errors.Join(beforeErr, slept, afterErr, auditErr)
}
