package render

import (
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/quintet-dev/quintet/cli/internal/diff"
)

// comparison is one job inside a worker.
type comparison struct {
	*worker
	job     Job
	result  Result
	answers map[Query]answer
	// secrets has the paths of the values that must not show, on either side.
	secrets sets.Set[string]
}

// rendering is one side of a comparison.
type rendering struct {
	*comparison
	*Release
	chart *unpacked
	// values are those that the release gives. withDefaults has the leaves of all that the templates see.
	values       map[string]any
	withDefaults map[string]node
	// What the templates did: look up a Secret, and generate a random value or read the time.
	readSecret, generated bool
	// lookups are the queries of the actual run, in order.
	lookups []Query
	// probes counts the runs that have looked for secrets.
	probes int

	// crds are those of the folders crds/, which are no templates and so hold no secret.
	objects, crds []diff.Object
	err           error
	// unread is the last read that failed.
	unread error
}

func (w *worker) compare(job Job) *Result {
	c := &comparison{worker: w, job: job, answers: map[Query]answer{}, secrets: sets.New[string]()}
	before, after := c.render(job.Before), c.render(job.After)
	before.findSecrets()
	after.findSecrets()
	for _, side := range []*rendering{before, after} {
		if side.unread == nil {
			continue
		}
		// A template can make the name that it looks up of a secret.
		if failure := side.failure(); !strings.Contains(failure, side.unread.Error()) {
			return &Result{Unread: "a lookup: " + failure}
		}
		return &Result{Unread: side.unread.Error()}
	}
	c.result.Before.Failure, c.result.After.Failure = before.failure(), after.failure()
	if before.err != nil || after.err != nil {
		return &c.result
	}

	before.withhold()
	after.withhold()
	regenerated := after.regenerated(diff.ByKey(before.objects))
	changes := diff.Objects(before.objects, after.objects)
	if job.Reinstall {
		changes, regenerated = append(diff.Objects(before.objects, nil), diff.Objects(nil, after.objects)...), nil
	}
	for _, change := range regenerated {
		if !slices.ContainsFunc(changes, func(c diff.Change) bool { return c.Key == change.Key && c.Path == change.Path }) {
			changes = append(changes, change)
		}
	}
	c.result.Changes = slices.Concat(changes, c.crdChanges(before.crds, after.crds))
	if job.Offline {
		c.result.Before.Objects, c.result.After.Objects = slices.Concat(before.objects, before.crds), slices.Concat(after.objects, after.crds)
	} else {
		c.findDangers(before, after)
	}
	return &c.result
}

func (c *comparison) render(release *Release) *rendering {
	r := &rendering{comparison: c, Release: release}
	if release == nil {
		return r
	}
	r.chart = c.unpack(release.Chart)
	if r.err = r.composeValues(); r.err == nil {
		r.objects, r.err = r.run(variant{actual: true})
	}
	return r
}

func (c *comparison) note(text string) {
	if !slices.Contains(c.result.Notes, text) {
		c.result.Notes = append(c.result.Notes, text)
	}
}

// regenerated renders again with other random values. It returns the fields that are equal on both sides only because
// both got the same stand-in. An object with a random name is given another one, so that it replaces the existing one.
func (r *rendering) regenerated(existing map[string]diff.Object) (changes []diff.Change) {
	if !r.generated {
		return nil
	}
	reseeded, _ := r.run(variant{seed: 1}) // if it fails, nothing counts as generated
	for i, twin := range r.twins(reseeded) {
		o := &r.objects[i]
		if twin.Body == nil {
			continue
		}
		o.Shown = agreed(o.Shown, o.Body, twin.Body, diff.Generated).(map[string]any)
		switch old, existed := existing[o.Key()]; {
		case !existed || o.IsHook():
		case twin.Key() == o.Key():
			twin.Shown = o.Shown
			for _, change := range diff.Fields(*o, twin) {
				change.Action, change.From, change.To = diff.Regenerate, "", ""
				changes = append(changes, change)
			}
		case !r.job.Offline:
			_ = unstructured.SetNestedField(old.Shown, o.ShownText("metadata", "name"), "metadata", "name") // it has metadata
			o.Body = twin.Body
		}
	}
	return changes
}

// crdChanges returns what Flux does with the folders crds/. It never deletes a CRD. Its default policy is Create, for an
// upgrade too, and that changes an existing CRD unless the release uses client-side apply.
func (c *comparison) crdChanges(before, after []diff.Object) []diff.Change {
	if c.job.Offline {
		return diff.Objects(before, after)
	}
	if c.job.After == nil || c.job.After.crdPolicy() == helmv2.Skip {
		return nil
	}
	release := c.job.After.HelmRelease
	serverSide := ptr.Deref(release.GetInstall().ServerSideApply, true)
	if mode := release.GetUpgrade().ServerSideApply; mode != "" && mode != helmv2.ServerSideApplyAuto && !c.job.After.installs() {
		serverSide = mode == helmv2.ServerSideApplyEnabled
	}
	return slices.DeleteFunc(diff.Objects(before, after), func(change diff.Change) bool {
		return change.Action == diff.Delete || change.Kind != "CustomResourceDefinition" ||
			(change.Action == diff.Update && c.job.After.crdPolicy() != helmv2.CreateReplace && !serverSide)
	})
}
