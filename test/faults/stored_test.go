package faults

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// snapshot is a cluster at the moment that its operator was stopped, in the middle of a story.
type snapshot struct {
	Story    string                       `json:"story"`
	Run      string                       `json:"run"`
	Act      string                       `json:"act"`
	Done     []string                     `json:"done"`
	InFlight map[string]string            `json:"inFlight,omitempty"`
	Objects  []*unstructured.Unstructured `json:"objects"`
}

// Each folder of testdata/stored holds what a released version left in the cluster. The files never change:
// every later version must finish their stories, and repeat nothing.
func TestStoredObjectsStillOpen(t *testing.T) {
	files, err := filepath.Glob("testdata/stored/*/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	all := stories(t)
	var tests sync.WaitGroup
	defer tests.Wait()
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		var stored snapshot
		require.NoError(t, yaml.UnmarshalStrict(text, &stored), file)
		at := slices.IndexFunc(all, func(s *story) bool { return s.name == stored.Story })
		if at < 0 {
			require.NotEmpty(t, os.Getenv("SERVICE"), "the story of %s is gone", file)
			continue
		}
		tests.Go(func() { t.Run(stored.Run, func(t *testing.T) { resume(t, all[at], stored) }) })
	}
}

func resume(t *testing.T, s *story, stored snapshot) {
	r := newRun(t, s, fault{})
	r.id = stored.Run
	at := slices.IndexFunc(s.acts, func(a act) bool { return a.name == stored.Act })
	require.GreaterOrEqual(t, at, 0, "the story has no act %q", stored.Act)
	r.progress = progress{act: s.acts[at], done: stored.Done}
	for _, obj := range stored.Objects {
		require.NoError(t, box.Restore(t.Context(), obj))
		_, served := r.refresh(obj)
		require.NotNil(t, served, r.keyOf(obj))
		requireWithin(t, obj.Object, served.Object, r.keyOf(obj))
	}
	// The upgrade has taken long enough for whatever was in flight to end.
	maps.Copy(r.inFlight, stored.InFlight)
	for key := range stored.InFlight {
		r.end(key)
	}
	r.awaitEndOfAct()
	r.perform(s.acts[at+1:])
	r.finish("")
}

// requireWithin fails if today's CRD has pruned or changed a stored value. It may add defaults.
func requireWithin(t *testing.T, stored, served any, path string) {
	switch stored := stored.(type) {
	case map[string]any:
		fields, _ := served.(map[string]any)
		for key, value := range stored {
			requireWithin(t, value, fields[key], path+"."+key)
		}
	case []any:
		require.Len(t, served, len(stored), path)
		for i, value := range stored {
			requireWithin(t, value, served.([]any)[i], path+"[]")
		}
	default:
		require.Equal(t, stored, served, path)
	}
}

func TestStoreObjects(t *testing.T) {
	if *storeDir == "" {
		t.Skip("-store=testdata/stored/<new folder> saves this version's objects")
	}
	require.NoError(t, os.Mkdir(*storeDir, 0o755), "a released folder must stay as it is")
	eachStory(t, func(t *testing.T, s *story) {
		store(t, s, s.name, (*run).midway)
		if slices.ContainsFunc(s.acts, func(a act) bool { return a.name == "roll back" }) {
			store(t, s, s.name+"-rollback", func(r *run) bool {
				return r.progress.name == "roll back" && slices.ContainsFunc(r.progress.done, func(effect string) bool { return strings.HasSuffix(effect, "third") })
			})
		}
	})
}

func store(t *testing.T, s *story, name string, when func(*run) bool) {
	r := newRun(t, s, fault{landed: once(when, func(r *run, _ *layer) bool {
		stored := snapshot{Story: s.name, Run: r.id, Act: r.progress.name, Done: r.progress.done, InFlight: r.inFlight}
		for _, key := range slices.Sorted(maps.Keys(r.objects)) {
			obj := r.objects[key].DeepCopy()
			obj.SetResourceVersion("")
			obj.SetManagedFields(nil)
			stored.Objects = append(stored.Objects, obj)
		}
		text, err := yaml.Marshal(stored)
		assert.NoError(t, err)
		assert.NoError(t, os.WriteFile(filepath.Join(*storeDir, name+".yaml"), text, 0o644))
		return false
	})})
	r.id = filepath.Base(*storeDir) + "-" + name
	r.play()
}
