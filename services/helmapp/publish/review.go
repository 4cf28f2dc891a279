package publish

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/util/retry"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/observe"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
	"github.com/quintet-dev/quintet/services/helmapp/preview"
)

// Selector names versions, in any state.
type Selector struct {
	// With no Version, it names each version of Chart.
	Chart, Version string
	// App and Digest, if set, narrow the choice. Digest is a SHA-256 in hex, or its beginning.
	App, Digest string
}

func (r Selector) digest() string { return strings.ToLower(strings.TrimPrefix(r.Digest, "sha256:")) }

// Review is one step of the review, for each selected version that allows it.
type Review struct {
	Selector
	Action  v1alpha1.Action
	Message string
}

// Review takes the step. It returns the versions that it changed, also together with an error.
func (s Store) Review(ctx context.Context, review Review) (results []Result, err error) {
	stored, err := observe.VersionsOfChart(ctx, s.client, review.Chart)
	if err != nil {
		return nil, err
	}
	chosen, err := review.choose(stored)
	if err != nil {
		return nil, err
	}
	for i := range chosen {
		v, seen := &chosen[i], chosen[i].Revision()
		err = retry.RetryOnConflict(conflictBackoff, func() error {
			if err := s.reread(ctx, v); err != nil {
				return err
			}
			if v.Revision() != seen && (review.Action == v1alpha1.ActionPass || review.Digest != "") {
				return fmt.Errorf("%s has just changed; look at it again", title(v))
			}
			if err := v.Review(review.Action, s.user, review.Message, time.Now()); err != nil {
				return err
			}
			return s.client.Status().Update(ctx, v)
		})
		if err != nil {
			return results, err
		}
		if v.Status.State == v1alpha1.StateActive {
			err = s.await(ctx, v)
		}
		results = append(results, Result{Version: preview.Describe(v)})
		if err != nil {
			return results, err
		}
	}
	return results, nil
}

// choose returns the versions to act on, or says why there are none.
func (r Review) choose(stored []plan.Version) ([]plan.Version, error) {
	named, err := r.named(stored)
	if err != nil {
		return nil, err
	}
	var allowed []plan.Version
	var refusal error
	for _, v := range named {
		if err := v.DeepCopy().Review(r.Action, "", "", time.Time{}); err != nil {
			refusal = err
		} else {
			allowed = append(allowed, v)
		}
	}
	replaced := func(v plan.Version) bool { return plan.MayBeReplaced(&v) }
	switch {
	case len(allowed) == 0:
		return nil, refusal
	case len(allowed) > 1 && r.Version != "":
		return nil, ambiguous(allowed)
	case r.Action == v1alpha1.ActionPass && r.digest() == "" && slices.ContainsFunc(allowed, replaced):
		return nil, fmt.Errorf("the package of %[1]s may have been replaced since you read it; "+
			"run quintet store diff %[1]s, and pass it with the --digest that this prints", title(&allowed[0]))
	}
	return allowed, nil
}

// named returns those of a chart's versions that have the version, app and digest, or says why there are none.
func (r Selector) named(stored []plan.Version) ([]plan.Version, error) {
	name := strings.TrimSpace(r.Chart + " " + r.Version)
	var versions []string
	var named []plan.Version
	for _, v := range stored {
		if v.DeletionTimestamp != nil || (r.App != "" && v.AppID() != r.App) {
			continue
		}
		versions = append(versions, v.Spec.Version)
		if r.Version == "" || v.Spec.Version == r.Version {
			named = append(named, v)
		}
	}
	switch {
	case len(versions) == 0 && r.App != "":
		return nil, fmt.Errorf("the app %s has no chart %s", r.App, r.Chart)
	case len(versions) == 0:
		return nil, fmt.Errorf("the store has no chart %s", r.Chart)
	case len(named) == 0:
		return nil, fmt.Errorf("the store has no %s; it has %s", name, rollout.Names(versions))
	}
	found, digest := plan.PresentDigest(&named[0]), r.digest()
	named = slices.DeleteFunc(named, func(v plan.Version) bool { return !strings.HasPrefix(plan.PresentDigest(&v), digest) })
	if len(named) == 0 {
		return nil, fmt.Errorf("%s has the digest %q, not %s", name, found, digest)
	}
	return named, nil
}

func ambiguous(versions []plan.Version) error {
	return fmt.Errorf("%s is in the store more than once, as %s and %s; choose by app or by digest",
		title(&versions[0]), versions[0].Name, versions[1].Name)
}
