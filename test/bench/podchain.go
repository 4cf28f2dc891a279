package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const podChainScenario = "chain-pods"

var statefulSetResource = resource{"/apis/apps/v1", "statefulsets"}

const statefulSetTemplate = `apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}
spec:
  selector: {matchLabels: {app: {{ .Release.Name }} }}
  template:
    metadata: {labels: {app: {{ .Release.Name }} }}
    spec: {containers: [{name: app, image: "registry.example.com/app:{{ .Values.tag | default 1 }}"}]}
`

const statefulPodManifest = `
metadata:
  name: %[1]s-%[2]s
  labels: {app: %[1]s, controller-revision-hash: "%[2]s"}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: %[1]s, uid: %[3]q, controller: true}]
spec: {containers: [{name: app, image: app}]}
`

// measurePodChain installs and then upgrades a chain of releases that have a pod each, so that a group's default soak
// applies. The pods are simulated, and ready at once. The group is timed until it is Ready, which is after its last soak.
func measurePodChain(ctx context.Context, c *cluster) (results []result, err error) {
	ch := chain{cluster: c}
	if ch.repository, err = serveCharts(ctx, c.chainLength, statefulSetTemplate); err != nil {
		return nil, err
	}
	go simulatePods(ctx, c.admin)
	if err := c.startFlux(ctx); err != nil {
		return nil, err
	}
	if _, err := ch.time(ctx, "warm-up", ch.byHand); err != nil {
		return nil, err
	}
	p, err := groups.converge(ctx, c, nil)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(c.admin.createNamespace(ctx, "group"), c.admin.createNamespace(ctx, "depends-on")); err != nil {
		return nil, err
	}
	for i, act := range []struct {
		name             string
		group, dependsOn install
	}{{"install", ch.asGroup, ch.withDependsOn}, {"upgrade", ch.upgradeGroup, ch.upgradeReleases}} {
		r := result{scenario: podChainScenario + " " + act.name, operator: groups.operator, size: c.chainLength}
		before, err := p.usage()
		if err != nil {
			return nil, err
		}
		start := time.Now()
		if r.time, err = ch.timeGeneration(ctx, "group", act.group, groupResource.in(""), 1, i+1); err != nil {
			return nil, err
		}
		if err := c.awaitQuiet(ctx, p); err != nil {
			return nil, err
		}
		if r.requests, err = c.audit.since(start); err != nil {
			return nil, err
		}
		if err := c.observeRest(ctx, p, before, &r); err != nil {
			return nil, err
		}
		if r.memory, err = p.usage(); err == nil && c.dependsOn {
			r.dependsOn, err = ch.timeGeneration(ctx, "depends-on", act.dependsOn, releaseResource.in("depends-on"), c.chainLength, i+1)
		}
		if err != nil {
			return nil, err
		}
		results = append(results, r)
	}
	return results, nil
}

// timeGeneration ends when count objects of a collection are ready at a generation.
func (ch chain) timeGeneration(
	ctx context.Context, namespace string, begin install, collection string, count, generation int,
) (time.Duration, error) {
	start, ready := time.Now(), map[string]bool{}
	if _, err := begin(ctx, namespace); err != nil {
		return 0, err
	}
	err := ch.admin.watch(ctx, collection, func(o object) (bool, error) {
		if o.ready() && o.get("status", "observedGeneration") == strconv.Itoa(generation) {
			ready[o.name()] = true
		}
		return len(ready) == count, nil
	})
	return time.Since(start), err
}

func (ch chain) upgradeGroup(ctx context.Context, _ string) (func(int) error, error) {
	var operations []string
	for i := range ch.chainLength {
		operations = append(operations, fmt.Sprintf(`{"op":"add","path":"/spec/applications/%d/spec/release/values","value":{"tag":2}}`, i))
	}
	return nil, ch.admin.patch(ctx, types.JSONPatchType, groupResource.in("", chainScenario), "[%s]", strings.Join(operations, ","))
}

// upgradeReleases goes from first to last, so that no release finds its dependency still ready on the old values.
func (ch chain) upgradeReleases(ctx context.Context, namespace string) (_ func(int) error, err error) {
	for i := 0; i < ch.chainLength && err == nil; i++ {
		err = ch.floor.merge(ctx, releaseResource.in(namespace, linkName(i)), `{"spec":{"values":{"tag":2}}}`)
	}
	return nil, err
}

// simulatePods plays the StatefulSet controller and the kubelet: each generation gets a pod that is ready.
func simulatePods(ctx context.Context, a *api) {
	err := a.watch(ctx, statefulSetResource.in(""), func(set object) (bool, error) {
		name, namespace, generation := set.name(), set.namespace(), set.get("metadata", "generation")
		if set.get("status", "observedGeneration") == generation {
			return false, nil
		}
		return false, errors.Join(
			a.create(ctx, podResource.in(namespace), statefulPodManifest, name, generation, set.get("metadata", "uid")),
			a.merge(ctx, podResource.in(namespace, name+"-"+generation, "status"),
				`{"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":%q}]}}`,
				time.Now().Format(time.RFC3339)),
			a.merge(ctx, statefulSetResource.in(namespace, name, "status"), `{"status":{"observedGeneration":%[1]s,"replicas":1,
				"readyReplicas":1,"availableReplicas":1,"currentReplicas":1,"updatedReplicas":1,"currentRevision":"%[1]s","updateRevision":"%[1]s"}}`,
				generation),
		)
	})
	if ctx.Err() == nil {
		log.Print(err)
	}
}
