package pin_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
)

var (
	ctx   = context.Background()
	start = time.Date(2026, 12, 30, 8, 0, 0, 0, time.UTC)
	db    = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "db"}}
)

func token() string { return rand.String(pin.TokenLength) }

func sample(t *testing.T, name string) []byte {
	text, err := os.ReadFile(filepath.Join("testdata", "v1", name))
	require.NoError(t, err)
	return text
}

func TestTheStoredSamplesOpenWhole(t *testing.T) {
	namespace, copied, deployment := &corev1.Namespace{}, &corev1.ConfigMap{}, &appsv1.Deployment{}
	for name, obj := range map[string]any{"namespace.yaml": namespace, "copy.yaml": copied, "deployment.yaml": deployment} {
		require.NoError(t, yaml.UnmarshalStrict(sample(t, name), obj))
	}
	list, again := pin.ListOf(namespace), &corev1.Namespace{}
	list.Apply(again)
	assert.Equal(t, namespace.Annotations, again.Annotations)
	assert.Equal(t, namespace.Labels, again.Labels)
	assert.Equal(t, start, list.Entries["Secret.db"].Since)
	assert.True(t, list.Has(pin.RefOf(copied)))

	assert.True(t, pin.IsCopy(copied))
	assert.Equal(t, history.Data{"mode": []byte("fast"), "logo": []byte("plain"), "..binary": []byte("logo")}, pin.Content(copied))
	copied.TypeMeta = metav1.TypeMeta{}
	assert.Equal(t, copied, pin.NewCopy(&corev1.ConfigMap{ObjectMeta: db.ObjectMeta}, copied.Name, pin.Content(copied)))
	copied.Name = "db-backup"
	assert.False(t, pin.IsCopy(copied))

	w := pin.WorkloadOf(deployment)
	held, pinned := list.Entries["Secret.db"].Held("Secret.db", w)
	assert.Equal(t, "db-x7k2pw2m6n", held)
	assert.True(t, pinned)
	assert.Equal(t, w.Template.Annotations[pin.Annotation], w.Pins().String())
}

// shelf plays wishes against one entry.
type shelf struct {
	pin.Entry
	copies pin.Copies
	named  map[string]bool
	halted bool
}

func value(text string) history.Data {
	return history.Data{"key": []byte(text)}
}

// wish returns the values of the live copies, and how many copies were made.
func (s *shelf) wish(wanted, good string, proven bool) (live string, made int) {
	record := &history.Record{}
	if good != "" {
		record.Add(history.Entry{}, value(good))
		record.Latest().Outcome = history.Good
	}
	if record.Add(history.Entry{}, value(wanted)); s.halted {
		record.Latest().Outcome = history.Halted
	}
	entry, missing := pin.WishOf(db, record, value(wanted), proven).Update(s.Entry, s.copies, s.named, start, token)
	for _, copied := range missing {
		s.copies[pin.RefOf(copied)] = copied
	}
	s.Entry = entry
	for _, copied := range entry.Copies {
		live += string(pin.Content(s.copies[pin.Ref("Secret."+copied.Name)])["key"])
	}
	return live, len(missing)
}

func TestAnEntryFollowsItsRollout(t *testing.T) {
	s := &shelf{copies: pin.Copies{}}
	for _, step := range []struct {
		what, wanted, good string
		proven, named      bool
		live               string
		made               int
		advanced           bool
	}{
		{what: "the label is set", wanted: "a", live: "a", made: 1},
		{what: "a change comes before any revision is good", wanted: "x", live: "ax", made: 1},
		{what: "it is taken back", wanted: "a", good: "a", proven: true, live: "a"},
		{what: "a change rolls", wanted: "b", good: "a", named: true, live: "ab", made: 1},
		{what: "a rollback starts", wanted: "a", good: "a", proven: true, live: "ab"},
		{what: "it ends", wanted: "a", good: "a", proven: true, live: "a"},
		{what: "another change bakes", wanted: "c", good: "a", proven: true, live: "ca", made: 1, advanced: true},
		{what: "it halts", wanted: "c", good: "a", live: "ac", advanced: true},
		{what: "it turns out good", wanted: "c", good: "c", proven: true, live: "c", advanced: true},
	} {
		next := s.Next
		s.halted = step.what == "it halts"
		live, made := s.wish(step.wanted, step.good, step.proven)
		assert.Equal(t, step.live, live, step.what)
		assert.Equal(t, step.made, made, step.what)
		assert.Equal(t, step.advanced, !s.Since.IsZero(), step.what)
		if made > 0 && next != "" {
			assert.Equal(t, next, s.Find("Secret.db", s.copies, value(step.wanted)), "the policy knew the name beforehand")
		}
		settled := s.Entry
		s.wish(step.wanted, step.good, step.proven)
		assert.Equal(t, settled, s.Entry, "%s: a second pass changes nothing", step.what)
		if s.named, s.Since = nil, (time.Time{}); step.named {
			s.named = map[string]bool{next: true}
		}
	}
}

func TestAnEntryMendsItself(t *testing.T) {
	s := &shelf{copies: pin.Copies{}}
	s.wish("a", "", false)
	before := s.Entry
	s.wish("b", "a", false)
	s.Entry = before
	live, made := s.wish("b", "a", false)
	assert.Equal(t, []any{"ab", 0}, []any{live, made}, "a copy that a crash left unlisted is used")
	s.Entry = before
	live, made = s.wish("c", "a", false)
	assert.Equal(t, []any{"ac", 1}, []any{live, made}, "but not for another revision")
	clear(s.copies)
	live, made = s.wish("c", "a", false)
	assert.Equal(t, []any{"ac", 2}, []any{live, made}, "deleted copies are made again")
}

func TestWhatAWorkloadHolds(t *testing.T) {
	for name, c := range map[string]struct {
		pin            string
		since, created time.Time
		held           string
	}{
		"older than the label":                   {held: "db-aaaaafirst"},
		"pinned":                                 {pin: "db-aaaaalater", since: start, held: "db-aaaaalater"},
		"pinned while it had the label before":   {pin: "db-bbbbbolder", held: "db-aaaaafirst"},
		"passed by when the first copy advanced": {since: start, created: start.Add(-time.Hour)},
		"made just as it advanced":               {since: start, created: start.Add(time.Second)},
		"made afterwards":                        {since: start, created: start.Add(time.Minute), held: "db-aaaaafirst"},
	} {
		deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(c.created)}}
		deployment.Spec.Template.Annotations = map[string]string{pin.Annotation: "Secret.db=" + c.pin}
		entry := pin.Entry{Since: c.since, Next: "db-aaaaanewer", Copies: []pin.Copy{{Name: "db-aaaaafirst"}}}
		held, _ := entry.Held("Secret.db", pin.WorkloadOf(deployment))
		assert.Equal(t, c.held, held, name)
	}
}

func TestCopiesOfLongNamesAreValid(t *testing.T) {
	for _, name := range []string{strings.Repeat("a", 253), strings.Repeat("a.", 126) + "a", "b" + strings.Repeat("a.", 125) + "a"} {
		source := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}}
		_, missing := pin.Wish{Source: source, Wanted: history.Data{}}.Update(pin.Entry{}, nil, nil, start, token)
		assert.Empty(t, validation.IsDNS1123Subdomain(missing[0].GetName()))
		assert.True(t, pin.IsCopy(missing[0]))
	}
}
