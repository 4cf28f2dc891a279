package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"time"
)

var (
	appResource     = resource{"/apis/application.kubesphere.io/v1alpha1", "helmapplications"}
	versionResource = resource{"/apis/application.kubesphere.io/v1alpha1", "helmapplicationversions"}
)

const (
	versionsPerApp = 5
	// indexSamples is the number of releases that are timed, and of requests for an unchanged index.
	indexSamples = 9
)

const appManifest = `
apiVersion: application.kubesphere.io/v1alpha1
kind: HelmApplication
metadata:
  name: %[1]s
  labels: {kubesphere.io/workspace: shop}
spec: {name: %[1]s}
`

const versionManifest = `
apiVersion: application.kubesphere.io/v1alpha1
kind: HelmApplicationVersion
metadata:
  name: %[1]s
  labels: {kubesphere.io/workspace: shop, application.kubesphere.io/app-id: %[2]s}
spec: {name: %[2]s, version: %[3]s, appVersion: v1, data: %[4]s}
`

// The floor's writes hold what KubeSphere's store needs, and nothing of ours.
const (
	adoptVersion = `{"metadata":{"finalizers":["helmappversion.application.kubesphere.io"],"labels":{"application.kubesphere.io/repo-id":"repo-helm"},
		"ownerReferences":[{"apiVersion":"application.kubesphere.io/v1alpha1","kind":"HelmApplication","name":%q,"uid":"00000000-0000-0000-0000-000000000000"}]}}`
	adoptApp     = `{"metadata":{"finalizers":["helmapplication.application.kubesphere.io"]}}`
	activeStatus = `{"status":{"state":"active","latestVersion":"1.4.0 [v1]","statusTime":%[1]q,"updateTime":%[1]q}}`
	storeCopy    = `{"apiVersion":"application.kubesphere.io/v1alpha1","kind":"HelmApplication","spec":{"name":%[1]q},
		"metadata":{"name":"%[1]s-store","finalizers":["helmapplication.application.kubesphere.io"],"labels":{"kubesphere.io/workspace-origin":"shop",
		"application.kubesphere.io/repo-id":"repo-helm","application.kubesphere.io/app-category-id":"ctg-uncategorized"}}}`
)

func apps(s set) int { return (s.size + versionsPerApp - 1) / versionsPerApp }

func appName(s set, app int) string { return fmt.Sprintf("%s-app-%d", s.name, app) }

func versionOf(s set, i int) (app, version string) {
	return appName(s, i/versionsPerApp), fmt.Sprintf("1.%d.0", i%versionsPerApp)
}

// appStore starts the operator on apps whose versions are all active.
var appStore = workload{
	operator:     "helmapp",
	args:         []string{"--repo-bind-address=" + addressPlaceholder},
	onStart:      true,
	targets:      []resource{appResource, versionResource},
	reportsLater: versionResource.name,
	populate:     uploadCharts,
	change: func(ctx context.Context, a *api, s set) error {
		return each(ctx, s.size, func(i int) error { return release(ctx, a, s.item(i)) })
	},
	floor: func(ctx context.Context, a *api, s set) error {
		return errors.Join(
			each(ctx, s.size, func(i int) error {
				app, _ := versionOf(s, i)
				return a.merge(ctx, versionResource.in("", s.item(i)), adoptVersion, app)
			}),
			each(ctx, apps(s), func(i int) error {
				app, now := appName(s, i), time.Now().Format(time.RFC3339)
				return errors.Join(
					a.merge(ctx, appResource.in("", app), adoptApp),
					a.merge(ctx, appResource.in("", app, "status"), activeStatus, now),
					a.post(ctx, appResource.in(""), fmt.Appendf(nil, storeCopy, app)),
					a.merge(ctx, appResource.in("", app+"-store", "status"), activeStatus, now),
				)
			}),
		)
	},
	after: func(ctx context.Context, a *api, sets []set) error {
		origins := 0
		for _, s := range sets {
			origins += apps(s)
		}
		return errors.Join(
			a.expect(ctx, versionResource, total(sets), func(o object) bool { return o.get("metadata", "finalizers") != "" }),
			a.expect(ctx, appResource, 2*origins, func(o object) bool { return o.get("status", "state") == "active" }),
		)
	},
	more: timeIndex,
}

func uploadCharts(ctx context.Context, a *api, s set) error {
	return errors.Join(
		each(ctx, apps(s), func(i int) error { return a.create(ctx, appResource.in(""), appManifest, appName(s, i)) }),
		each(ctx, s.size, func(i int) error {
			app, version := versionOf(s, i)
			archive, err := buildChart(app, version, configMapTemplate)
			if err != nil {
				return err
			}
			return a.create(ctx, versionResource.in(""), versionManifest, s.item(i), app, version,
				base64.StdEncoding.EncodeToString(archive))
		}),
	)
}

func release(ctx context.Context, a *api, version string) error {
	return a.merge(ctx, versionResource.in("", version, "status"),
		`{"status":{"state":"active","audit":[{"state":"active","operator":"alice","time":%q}]}}`, time.Now().Format(time.RFC3339))
}

// indexTimes are the worst of several tries.
type indexTimes struct {
	// unchanged and changed are downloads of the whole index; the latter is the first after a release.
	unchanged, changed time.Duration
	// shown is from the request to release a version until an index that lists it has been downloaded.
	shown time.Duration
	bytes int
}

func timeIndex(ctx context.Context, c *cluster, p *process, r *result) error {
	if p.address == "" {
		return nil
	}
	late := set{"late", indexSamples}
	if err := errors.Join(uploadCharts(ctx, c.admin, late), c.awaitQuiet(ctx, p)); err != nil {
		return err
	}
	var times indexTimes
	download := func() ([]byte, time.Duration, error) {
		start := time.Now()
		index, err := fetch(ctx, "http://"+p.address+"/index.yaml")
		return index, time.Since(start), err
	}
	for i := range late.size {
		app, version := versionOf(late, i)
		start := time.Now()
		if err := release(ctx, c.admin, late.item(i)); err != nil {
			return err
		}
		for listed := false; !listed; {
			index, took, err := download()
			if err != nil {
				return err
			}
			times.changed, times.shown = max(times.changed, took), max(times.shown, time.Since(start))
			listed = bytes.Contains(index, []byte(app+"-"+version+".tgz"))
			// The pause lets the operator finish with the release before the next request.
			if err := sleep(ctx, 2*pollInterval); err != nil {
				return err
			}
		}
		index, took, err := download()
		if err != nil {
			return err
		}
		if listed := bytes.Count(index, []byte(".tgz")); listed != r.size+smallChanges+i+1 {
			return fmt.Errorf("the index lists %d versions", listed)
		}
		times.unchanged, times.bytes = max(times.unchanged, took), len(index)
	}
	r.index = &times
	return nil
}
