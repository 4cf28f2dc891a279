package render

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/quintet-dev/quintet/cli/internal/diff"
)

// Class is a kind of finding.
type Class string

// The dangers.
const (
	VolumeDeleted  Class = "VolumeDeleted"
	Reinstall      Class = "Reinstall"
	MissingChart   Class = "MissingChart"
	RenderFailure  Class = "RenderFailure"
	MissingAPI     Class = "MissingAPI"
	ImmutableField Class = "ImmutableField"
	ObjectDeleted  Class = "ObjectDeleted"
)

// Danger is something that fails or is lost.
type Danger struct {
	Class   Class
	Message string
	// Unless is an API, if there is no danger when another release of the same plan brings it.
	Unless string
}

func (c *comparison) danger(class Class, o diff.Object, text string) {
	c.result.Dangers = append(c.result.Dangers, Danger{Class: class, Message: o.Title() + " " + text})
}

// findDangers also corrects the changes by what the live objects show.
func (c *comparison) findDangers(before, after *rendering) {
	old, next := diff.ByKey(before.objects), diff.ByKey(slices.Concat(after.objects, after.crds))
	for i := range c.result.Changes {
		switch change := &c.result.Changes[i]; {
		case change.Action == diff.Delete:
			if before.keeps(old[change.Key]) {
				change.Action = diff.Abandon
			} else {
				before.checkDeletion(old[change.Key])
			}
		case change.Immutable:
			o := next[change.Key]
			if live, found := after.live(o); found && !diff.Refused(live, o, change.Path) {
				change.Immutable = false
			} else {
				c.danger(ImmutableField, o, "changes the immutable field "+change.Field+", so the upgrade fails")
			}
		}
	}
	for _, o := range after.objects {
		switch previous, existed := old[o.Key()]; {
		case o.IsHook():
			after.checkHook(o)
		case !existed || c.job.Reinstall:
		case o.API() == "v1/PersistentVolumeClaim":
			after.checkResize(previous, o)
		case dropsClaims(o, "whenScaled"):
			after.checkScale(previous, o)
		}
	}
	c.checkAPIs(before, after)
}

// live returns an object as the cluster has it, or else the rendered one.
func (r *rendering) live(o diff.Object) (_ diff.Object, found bool) {
	namespace := cmp.Or(o.Namespace, r.HelmRelease.GetReleaseNamespace())
	reply := r.ask(Query{o.Text("apiVersion"), o.Text("kind"), namespace, o.Text("metadata", "name")})
	if reply.Error != "" && r.serves(o.API()) {
		r.note("a live " + o.Text("kind") + " could not be read, so it is judged by its manifest")
	}
	var body map[string]any
	if utiljson.Unmarshal(reply.Object, &body) != nil {
		return o, false
	}
	return diff.NewObject(body), true
}

// keeps follows Helm, which reads the resource policy from the manifest at an uninstall, and else from the live object.
func (r *rendering) keeps(o diff.Object) bool {
	policy := []string{"metadata", "annotations", "helm.sh/resource-policy"}
	if r.job.After == nil || r.job.Reinstall {
		return strings.EqualFold(strings.TrimSpace(o.Text(policy...)), "keep")
	}
	live, _ := r.live(o)
	return live.Text(policy...) == "keep"
}

func isVolume(o diff.Object) bool {
	return o.API() == "v1/PersistentVolumeClaim" || o.API() == "v1/PersistentVolume"
}

// dropsClaims reports whether an object is a StatefulSet whose claims go whenDeleted or whenScaled.
func dropsClaims(o diff.Object, when string) bool {
	claims, _ := o.Field("spec", "volumeClaimTemplates").([]any)
	return len(claims) > 0 && o.Text("spec", "persistentVolumeClaimRetentionPolicy", when) == "Delete"
}

func (r *rendering) checkDeletion(o diff.Object) {
	live := o
	if o.Text("kind") == "StatefulSet" {
		live, _ = r.live(o)
	}
	switch {
	case isVolume(o):
		r.danger(VolumeDeleted, o, "is deleted, and its data may go with it")
	case dropsClaims(live, "whenDeleted"):
		r.danger(VolumeDeleted, o, "is deleted, and its retention policy deletes its claims")
	default:
		r.danger(ObjectDeleted, o, "is deleted")
	}
}

// runs reports whether a hook is part of this install or upgrade.
func (r *rendering) runs(hook diff.Object) bool {
	action, disabled := "upgrade", r.HelmRelease.GetUpgrade().DisableHooks
	if r.installs() {
		action, disabled = "install", r.HelmRelease.GetInstall().DisableHooks
	}
	return !disabled && (slices.Contains(hook.HookEvents(), "pre-"+action) || slices.Contains(hook.HookEvents(), "post-"+action))
}

// checkHook finds a volume that Helm deletes to run it as a hook, which no resource policy prevents.
func (r *rendering) checkHook(o diff.Object) {
	policy := strings.TrimSpace(o.Text("metadata", "annotations", "helm.sh/hook-delete-policy"))
	if !isVolume(o) || !r.runs(o) || policy == "hook-failed" {
		return
	}
	if _, found := r.live(o); found {
		r.danger(VolumeDeleted, o, "is deleted whenever the hook runs, and its data may go with it")
	}
}

// quantity returns the number or amount at a path, or zero.
func quantity(o diff.Object, path ...string) int64 {
	amount, _ := resource.ParseQuantity(fmt.Sprint(o.Field(path...)))
	return amount.Value()
}

// checkResize compares with the live claim, which a person may have enlarged.
func (r *rendering) checkResize(previous, o diff.Object) {
	live, found := r.live(previous)
	request := []string{"spec", "resources", "requests", "storage"}
	has, wants, capacity := quantity(live, request...), quantity(o, request...), quantity(live, "status", "capacity", "storage")
	// A request that has not been met may be lowered again, to more than the capacity.
	if wants < has && (capacity == 0 || wants <= capacity) {
		r.danger(ImmutableField, o, "asks for less storage than it has, so the upgrade fails")
	}
	if found && wants > has && !r.expands(live.Text("spec", "storageClassName")) {
		r.danger(ImmutableField, o, "asks for more storage, which its class does not allow, so the upgrade fails")
	}
}

func (r *rendering) expands(storageClass string) bool {
	if storageClass == "" {
		return false
	}
	class, _ := r.live(diff.NewObject(map[string]any{
		"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": map[string]any{"name": storageClass},
		"allowVolumeExpansion": true, // assumed of one that cannot be read
	}))
	return class.Field("allowVolumeExpansion") == true
}

// checkScale compares with the live StatefulSet, which a person or an autoscaler may have scaled up.
func (r *rendering) checkScale(previous, o diff.Object) {
	wants := quantity(o, "spec", "replicas")
	if o.Field("spec", "replicas") == nil {
		if previous.Field("spec", "replicas") == nil {
			return
		}
		wants = 1 // a field that the chart drops returns to its default
	}
	if live, _ := r.live(previous); wants < quantity(live, "spec", "replicas") {
		r.danger(VolumeDeleted, o, "is scaled down, and its retention policy deletes the claims of the pods that go")
	}
}

// serves gives an API whose server did not answer the benefit of the doubt.
func (c *comparison) serves(api string) bool {
	return slices.Contains(c.Cluster.APIVersions, api) || slices.Contains(c.Cluster.Unavailable, path.Dir(api))
}

// checkAPIs finds the kinds that Helm cannot look up. It looks up those of the old and the new manifest before it applies
// any template, so a CRD among the templates helps only a hook or another release.
func (c *comparison) checkAPIs(before, after *rendering) {
	inTemplates := definedAPIs(after.objects)
	c.result.NewAPIs = slices.Concat(inTemplates, after.newAPIs())
	reported := map[string]bool{}
	need := func(api, format string) {
		if reported[api] || c.serves(api) || slices.Contains(after.newAPIs(), api) {
			return
		}
		danger := Danger{MissingAPI, fmt.Sprintf(format, api), api}
		reported[api] = true
		if slices.Contains(inTemplates, api) {
			danger.Message, danger.Unless = danger.Message+"; its CRD is a template, and so comes too late", ""
		}
		c.result.Dangers = append(c.result.Dangers, danger)
	}
	for _, api := range before.storedAPIs() {
		need(api, "the installed release uses %s, which the cluster no longer serves, so Helm can neither upgrade nor remove it")
	}
	for _, o := range after.objects {
		if !o.IsHook() || (after.runs(o) && !slices.Contains(inTemplates, o.API())) {
			need(o.API(), "the chart uses %s, which the cluster does not serve, so Helm fails")
		}
	}
}

// storedAPIs also takes those of Flux's inventory, as a chart may have chosen other APIs when the cluster still had them.
func (r *rendering) storedAPIs() (apis []string) {
	for _, o := range r.objects {
		if !o.IsHook() {
			apis = append(apis, o.API())
		}
	}
	if r.Release == nil || r.HelmRelease.Status.Inventory == nil {
		return apis
	}
	for _, entry := range r.HelmRelease.Status.Inventory.Entries {
		// An ID ends in _group_kind. The inventory also has the folders crds/, which the manifest has not.
		id := strings.Split("_"+entry.ID, "_")
		if group, kind := id[len(id)-2], id[len(id)-1]; kind != "CustomResourceDefinition" {
			apis = append(apis, path.Join(group, entry.Version, kind))
		}
	}
	return apis
}

func definedAPIs(objects []diff.Object) (apis []string) {
	for _, o := range objects {
		apis = append(apis, o.DefinedAPIs()...)
	}
	return apis
}
