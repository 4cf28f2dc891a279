package controller

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
	"github.com/quintet-dev/quintet/services/appgroup/internal/survey"
)

// book keeps a group's record in its Secret. The Secret has no owner reference, or a foreground deletion of the
// group would take it before the teardown has read it.
type book struct {
	r      *reconciler
	record *plan.Record
	secret *corev1.Secret
	stored []byte
	// ahead is set while the Secret has every step that is running.
	ahead bool
	// ended has the runs to count once their end is stored.
	ended []*plan.Run
}

func (r *reconciler) openBook(ctx context.Context, site plan.Site, group *v1alpha1.ApplicationGroup) (*book, error) {
	record, secret, err := r.surveyor.Record(ctx, group)
	if err != nil {
		return nil, err
	}
	if secret == nil {
		secret = &corev1.Secret{ObjectMeta: site.Meta(client.ObjectKey{Namespace: site.Namespace, Name: plan.RecordName(group.Name)}), Type: survey.RecordType}
	}
	stored, err := json.Marshal(record)
	return &book{r: r, record: record, secret: secret, stored: stored}, err
}

func (b *book) exists() bool { return b.secret.ResourceVersion != "" }

// writeAhead must precede each side effect of a step, so that a crash leaves nothing that the record does not know.
func (b *book) writeAhead(ctx context.Context) error {
	if b.ahead {
		return nil
	}
	return b.save(ctx)
}

// save writes the record if it has changed. It fails if anyone else has written it since it was read.
func (b *book) save(ctx context.Context) error {
	plain, err := json.Marshal(b.record)
	if err == nil && !bytes.Equal(plain, b.stored) {
		b.secret.Data = map[string][]byte{survey.RecordKey: survey.Compress(plain)}
		if b.exists() {
			err = b.r.client.Update(ctx, b.secret)
		} else {
			err = b.r.client.Create(ctx, b.secret)
		}
	}
	if err != nil {
		return fmt.Errorf("store the record: %w", err)
	}
	b.stored, b.ahead = plain, true
	b.countEnded(ctx)
	return nil
}

func (b *book) discard(ctx context.Context) error {
	if b.exists() {
		if err := b.r.client.Delete(ctx, b.secret, client.Preconditions{UID: &b.secret.UID}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("delete the record: %w", err)
		}
	}
	b.countEnded(ctx)
	// Nothing is left to store, even if the finalizer cannot be removed in this pass.
	var err error
	b.stored, err = json.Marshal(b.record)
	return err
}

func (b *book) countEnded(ctx context.Context) {
	for _, run := range b.ended {
		ctrl.LoggerFrom(ctx).Info("A run ended", "kind", run.Kind, "run", run.ID, "result", run.Phase)
		b.r.runs.WithLabelValues(string(run.Kind), strings.ToLower(string(run.Phase))).Inc()
	}
	b.ended = nil
}
