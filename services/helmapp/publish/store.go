// Package publish pushes charts to the store, reads them back and moves them through review, by chart name and version
// and under the caller's own identity. Unlike package preview, it writes.
package publish

import (
	"context"
	"errors"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/bucket"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
	"github.com/quintet-dev/quintet/services/helmapp/preview"
)

// conflictBackoff outlasts the few writes with which the operator takes up a version.
var conflictBackoff = wait.Backoff{Steps: 8, Duration: 10 * time.Millisecond, Factor: 2, Jitter: 0.1}

// Options say how a Store works.
type Options struct {
	// Patience is how long a push or a release waits for the operator's verdict. Zero does not wait.
	Patience time.Duration
	// Bucket is the operator's. It is needed to push a package that is too large for spec.data, and to read one that
	// the operator has moved.
	Bucket bucket.Options
}

// Store is the store as one user sees it.
type Store struct {
	client   client.Client
	user     string
	patience time.Duration
	bucket   *bucket.Bucket
}

// Result is a version after a write.
type Result struct {
	preview.Version
	// Action is created, replaced or unchanged after a push, and empty after a step of the review.
	Action string `json:"action,omitempty"`
}

// Open asks the API server who the caller is. c has no cache.
func Open(ctx context.Context, c client.Client, options Options) (Store, error) {
	self := &authenticationv1.SelfSubjectReview{}
	if err := c.Create(ctx, self); err != nil {
		return Store{}, fmt.Errorf("ask for your user name: %w", err)
	}
	packages, err := bucket.Open(options.Bucket)
	return Store{c, self.Status.UserInfo.Username, options.Patience, packages}, err
}

// reread replaces v whole. Reading into it would keep the fields that the stored version has lost.
func (s Store) reread(ctx context.Context, v *plan.Version) error {
	var fresh plan.Version
	if err := s.client.Get(ctx, client.ObjectKeyFromObject(v), &fresh); err != nil {
		return err
	}
	*v = fresh
	return nil
}

// await reads v until the operator has accepted it, and serves it if it is active.
func (s Store) await(ctx context.Context, v *plan.Version) error {
	const interval = 50 * time.Millisecond
	for deadline := time.Now().Add(s.patience); s.patience > 0; time.Sleep(interval) {
		outcome := status.Of(v.Status.Conditions)
		current := v.Status.ObservedGeneration == v.Generation
		// KubeSphere's CRD keeps no conditions.
		ready := outcome.State == "" || (current && outcome.State == status.StateReady)
		switch {
		case current && outcome.State == status.StateStalled:
			return fmt.Errorf("%s is stalled: %s", title(v), outcome.Message)
		case v.Status.State == v1alpha1.StateActive && !plan.Servable(v, true):
		case v.Status.State != "" && plan.Checked(v, true) && ready:
			return nil
		}
		if time.Now().After(deadline) {
			err := fmt.Errorf("%s is stored, but the operator has not accepted it within %s", title(v), s.patience)
			if outcome.State == status.StateReconciling {
				err = errors.Join(err, errors.New("("+outcome.Message+")"))
			}
			return err
		}
		if err := s.reread(ctx, v); err != nil {
			return err
		}
	}
	return nil
}

func title(v *plan.Version) string { return v.Spec.Name + " " + v.Spec.Version }
