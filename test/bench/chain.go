package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

var repositoryResource = resource{"/apis/source.toolkit.fluxcd.io/v1", "helmrepositories"}

const repositoryManifest = `
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts}
spec: {url: %q, interval: 1h}
`

// chain installs releases that each need the one before, on the real Flux controllers.
type chain struct {
	*cluster
	repository string
}

// install starts an installation into a namespace. It returns what to do when a release is ready, or nil.
type install func(ctx context.Context, namespace string) (next func(ready int) error, err error)

func measureChain(ctx context.Context, c *cluster) (_ []result, err error) {
	ch := chain{cluster: c}
	if ch.repository, err = serveCharts(ctx, c.chainLength, configMapTemplate); err != nil {
		return nil, err
	}
	if err := c.startFlux(ctx); err != nil {
		return nil, err
	}
	// Flux's first installations also load discovery and schemas, which neither side should pay for.
	if _, err := ch.time(ctx, "warm-up", ch.byHand); err != nil {
		return nil, err
	}
	r := result{scenario: chainScenario, operator: groups.operator, size: c.chainLength}
	if r.floor, err = ch.time(ctx, floorUser, ch.byHand); err != nil {
		return nil, err
	}

	p, err := groups.converge(ctx, c, nil)
	if err != nil {
		return nil, err
	}
	before, err := p.usage()
	if err != nil {
		return nil, err
	}
	start := time.Now()
	if r.time, err = ch.time(ctx, "group", ch.asGroup); err != nil {
		return nil, err
	}
	if err := c.settle(ctx, p, func() error { return c.admin.expect(ctx, groupResource, 1, object.ready) }); err != nil {
		return nil, err
	}
	if r.requests, err = c.audit.since(start); err != nil {
		return nil, err
	}
	if err := c.observeRest(ctx, p, before, &r); err != nil {
		return nil, err
	}
	if r.memory, err = p.usage(); err == nil && c.dependsOn {
		r.dependsOn, err = ch.time(ctx, "depends-on", ch.withDependsOn)
	}
	return []result{r}, err
}

// time ends when every release is ready, and fails if they became so out of order.
func (ch chain) time(ctx context.Context, namespace string, begin install) (time.Duration, error) {
	if err := ch.admin.createNamespace(ctx, namespace); err != nil {
		return 0, err
	}
	start := time.Now()
	next, err := begin(ctx, namespace)
	if err != nil {
		return 0, err
	}
	ready := map[string]bool{}
	err = ch.admin.watch(ctx, releaseResource.in(namespace), func(o object) (bool, error) {
		if !o.ready() || ready[o.name()] {
			return false, nil
		}
		if chart := o.get("spec", "chart", "spec", "chart"); chart != linkName(len(ready)) {
			return false, fmt.Errorf("%s became ready after %d others", chart, len(ready))
		}
		if ready[o.name()] = true; len(ready) == ch.chainLength || next == nil {
			return len(ready) == ch.chainLength, nil
		}
		return false, next(len(ready))
	})
	return time.Since(start), err
}

// byHand is the floor: it creates each release at the moment when the one before is ready.
func (ch chain) byHand(ctx context.Context, namespace string) (func(int) error, error) {
	create := func(i int) error {
		return ch.floor.create(ctx, releaseResource.in(namespace), plainReleaseManifest, linkName(i), "", linkName(i))
	}
	return create, errors.Join(ch.floor.create(ctx, repositoryResource.in(namespace), repositoryManifest, ch.repository), create(0))
}

func (ch chain) withDependsOn(ctx context.Context, namespace string) (func(int) error, error) {
	err := ch.floor.create(ctx, repositoryResource.in(namespace), repositoryManifest, ch.repository)
	for i, previous := 0, ""; i < ch.chainLength && err == nil; i++ {
		err = ch.floor.create(ctx, releaseResource.in(namespace), plainReleaseManifest, linkName(i), previous, linkName(i))
		previous = "{name: " + linkName(i) + "}"
	}
	return nil, err
}

func (ch chain) asGroup(ctx context.Context, namespace string) (func(int) error, error) {
	var applications strings.Builder
	for i, previous := 0, ""; i < ch.chainLength; i++ {
		fmt.Fprintf(&applications, applicationManifest, linkName(i), previous, ch.repository, linkName(i), namespace)
		previous = linkName(i)
	}
	return nil, ch.admin.create(ctx, groupResource.in(""), groupManifest, chainScenario, &applications)
}

// startFlux runs both controllers with their defaults, but for addresses.
func (c *cluster) startFlux(ctx context.Context) error {
	storage, err := testenv.PickAddress()
	if err := errors.Join(err, os.Mkdir(c.path("artifacts"), 0o700)); err != nil {
		return err
	}
	for name, args := range map[string][]string{
		"source-controller": {"--storage-path=" + c.path("artifacts"), "--storage-addr=" + storage, "--storage-adv-addr=" + storage},
		"helm-controller":   nil,
	} {
		p, err := c.spawn(name, otherUser,
			append([]string{filepath.Join(c.flux, name), "--metrics-addr=0", "--health-addr=" + addressPlaceholder}, args...)...)
		if err != nil {
			return err
		}
		if _, err := fetchOnceUp(ctx, "http://"+p.address+"/readyz"); err != nil {
			return fmt.Errorf("%s is not ready: %w", name, err)
		}
	}
	return nil
}
