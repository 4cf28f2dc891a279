package fanout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

// outlives is how long a record stays after its source, which kubectl replace --force deletes and makes again.
const outlives = 24 * time.Hour

type sourceKey struct {
	kind string
	types.NamespacedName
}

// String is how the CLI is told of the source.
func (k sourceKey) String() string {
	if k.Namespace == "" {
		return strings.ToLower(k.kind) + "/" + k.Name
	}
	return fmt.Sprintf("%s/%s -n %s", strings.ToLower(k.kind), k.Name, k.Namespace)
}

func (k sourceKey) withUID(uid types.UID) history.Source {
	return history.Source{Kind: k.kind, Namespace: k.Namespace, Name: k.Name, UID: uid}
}

// sourceState is what the operator holds in memory for one source.
type sourceState struct {
	key sourceKey
	// Fleet.shared guards news, problems and reported.
	news news
	// problems are what the targets' reconciler has reported, by target.
	problems map[string]problem
	reported *rollout.Status

	// mu guards the next five. It is held while the record is read or saved, so nobody acts on an unsaved decision.
	mu      sync.Mutex
	rollout *rollout.Rollout
	// record is nil until it is read. Nobody else writes it, so there is no cache that could be behind.
	record *history.Record
	// inherited means that the record has yet to be saved for this object, and unsaved that a save has failed.
	inherited, unsaved bool
	// unsure are the targets that asked for their pods' state before the rollout was warm.
	unsure []string

	// The rest belongs to the loop alone.
	object        client.Object
	cachedVersion string
	wanted        rollout.Revision
	published     *history.History
	reportAfter   time.Time
	copyRetry     time.Duration
	announced     announced
}

// news is what has happened since the last step.
type news struct {
	all      bool
	changed  map[string]bool
	evidence []rollout.Evidence
	copyGone bool
}

// problem is a write that the API server refuses, or else a fault of the target's own.
type problem struct {
	refusal  string
	revision int
}

func (f *Fleet) stateOf(key sourceKey) *sourceState {
	f.shared.Lock()
	defer f.shared.Unlock()
	if f.sources[key] == nil {
		id := ""
		if f.options.SourceID != nil {
			id = f.options.SourceID(key.kind, key.NamespacedName)
		}
		f.sources[key] = &sourceState{key: key, rollout: rollout.New(id), problems: map[string]problem{}, news: news{changed: map[string]bool{}}}
	}
	return f.sources[key]
}

// note adds to a source's news, and asks for a pass. A source that has had none yet needs no news.
func (f *Fleet) note(key sourceKey, add func(*news)) {
	f.shared.Lock()
	if s := f.sources[key]; s != nil {
		add(&s.news)
	}
	f.shared.Unlock()
	f.PassAfter(key.kind, key.NamespacedName, gatherFor)
}

func (f *Fleet) collectNews(s *sourceState) news {
	f.shared.Lock()
	defer f.shared.Unlock()
	collected := s.news
	s.news = news{changed: map[string]bool{}}
	return collected
}

// Kept returns the data of a source's recorded revisions, to any of which it may yet return.
func (f *Fleet) Kept(ctx context.Context, kind string, source client.Object) ([]history.Data, error) {
	record, err := f.recordOf(ctx, f.stateOf(sourceKey{kind, client.ObjectKeyFromObject(source)}), source)
	if err != nil {
		return nil, err
	}
	return slices.Collect(maps.Values(record.Data)), nil
}

// recordOf returns the source's record, which may be that of an earlier object of the same name and namespace.
func (f *Fleet) recordOf(ctx context.Context, s *sourceState, obj client.Object) (*history.Record, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	source := s.key.withUID(obj.GetUID())
	if s.record != nil && s.record.Source == source {
		return s.record, nil
	}
	record, err := f.store.LoadByName(ctx, source)
	if err != nil {
		return nil, err
	}
	s.inherited = record.Source != source || !record.GoneSince.IsZero() || (source.Namespace != "" && record.NamespaceUID == "")
	if s.inherited {
		var namespace corev1.Namespace
		if source.Namespace != "" {
			if err := f.mgr.GetAPIReader().Get(ctx, client.ObjectKey{Name: source.Namespace}, &namespace); client.IgnoreNotFound(err) != nil {
				return nil, fmt.Errorf("read the source's namespace: %w", err)
			}
		}
		expired := !record.GoneSince.IsZero() && f.mgr.Clock.Since(record.GoneSince.Time) > outlives
		if expired || (record.Source != source && record.NamespaceUID != namespace.UID) {
			record = record.Reset(source)
		}
		record.Source, record.NamespaceUID, record.GoneSince = source, namespace.UID, metav1.Time{}
	}
	s.record = record
	return record, nil
}

// save is called with s.mu held.
func (f *Fleet) save(ctx context.Context, s *sourceState, record *history.Record) error {
	err := f.store.Save(ctx, record)
	s.record, s.inherited, s.unsaved = record, false, err != nil
	if s.unsaved {
		// The write may have taken effect all the same.
		s.record = nil
	}
	return err
}

// retire notes in the record that its source is gone, and deletes it once it has outlived that. It returns the time left.
func (f *Fleet) retire(ctx context.Context, key sourceKey) (time.Duration, error) {
	record, err := f.store.LoadByName(ctx, key.withUID(""))
	switch {
	case errors.Is(err, history.ErrUnreadable):
	case err != nil || record.Latest() == nil:
		return 0, err
	case record.GoneSince.IsZero():
		record.GoneSince = metav1.NewTime(f.mgr.Clock.Now())
		return outlives, f.store.Save(ctx, record)
	case f.mgr.Clock.Since(record.GoneSince.Time) < outlives:
		return outlives - f.mgr.Clock.Since(record.GoneSince.Time), nil
	}
	return 0, f.store.Delete(ctx, key.withUID(""))
}
