// Package plan hands each object, as it would be stored, to its operator's preview. It only reads.
package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/diff"
	"github.com/quintet-dev/quintet/cli/internal/fleet"
	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/cli/internal/lint"
	"github.com/quintet-dev/quintet/cli/internal/manifest"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
	envpreview "github.com/quintet-dev/quintet/services/appenv/preview"
	grouppreview "github.com/quintet-dev/quintet/services/appgroup/preview"
	cozypreview "github.com/quintet-dev/quintet/services/cozystack-config/preview"
	functionpreview "github.com/quintet-dev/quintet/services/function/preview"
	storepreview "github.com/quintet-dev/quintet/services/helmapp/preview"
)

// Action is what an apply does to the object itself.
type Action string

// The actions.
const (
	Created   Action = "created"
	Changed   Action = "changed"
	Unchanged Action = "unchanged"
)

// Object is one object of the input, with its preview if its kind has one for each object.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Action    Action `json:"action"`
	// Fields are those of the object itself that change. They are set only for a plan with differences.
	Fields []diff.Change `json:"fields,omitempty"`
	// Staging is there for a source whose changes are staged.
	Staging *Staging `json:"staging,omitempty"`
	// RolledBack is there for a source that keeps the content of a revision which was rolled back.
	RolledBack *history.Entry `json:"rolledBack,omitempty"`
	// DirectUsers are the workloads that read a changed Secret or ConfigMap itself, for which nothing is staged.
	DirectUsers []string `json:"directUsers,omitempty"`

	Group    *grouppreview.Result            `json:"group,omitempty"`
	Package  *functionpreview.PackageChange  `json:"package,omitempty"`
	Function *functionpreview.FunctionChange `json:"function,omitempty"`
	App      *storepreview.App               `json:"app,omitempty"`
	Version  *storepreview.Version           `json:"version,omitempty"`

	kind  *kinds.Kind
	typed client.Object
	// keepsContent means that only the metadata changes, and asks for no retry.
	keepsContent bool
}

func (o *Object) title() string { return o.kind.Title(o.Namespace, o.Name) }

// Result is the reach of an input.
type Result struct {
	// Changes reports whether an object, or anything that depends on one, would change.
	Changes bool      `json:"changes"`
	Objects []*Object `json:"objects"`
	// Env and Definitions are the joint effect of all objects of those kinds.
	Env         *envpreview.Result  `json:"env,omitempty"`
	Definitions *cozypreview.Result `json:"definitions,omitempty"`
	// Releases is what the charts of the changing HelmReleases show.
	Releases *fleet.Report `json:"releases"`
	// Skipped counts the objects of unrelated kinds.
	Skipped  int      `json:"skipped"`
	Warnings []string `json:"warnings,omitempty"`
}

// Planner previews inputs against one cluster.
type Planner struct {
	*cluster.Cluster
	// OperatorNamespace may be empty, and then the operators are looked for.
	OperatorNamespace string
	fleet.Options
}

// Plan previews an input in which lint has found no error.
func (p Planner) Plan(ctx context.Context, in *manifest.Input) (*Result, error) {
	ctx = grouppreview.WithRoute(ctx, p.Route)
	p.NewAPIs = in.NewAPIs
	result := &Result{Objects: []*Object{}, Skipped: in.Skipped}
	byOperator, files := map[string][]*Object{}, map[string]string{}
	for i, given := range slices.Concat(in.Objects, in.Unlabelled) {
		obj, err := p.propose(ctx, given)
		if err == nil && given.Kind.HoldsData() {
			err = p.findDirectUsers(ctx, obj)
		}
		if i >= len(in.Objects) {
			// It was not written for Quintet, so nothing about it may fail a plan.
			if err != nil || (!envpreview.IsSource(obj.typed) && len(obj.DirectUsers) == 0) || files[obj.title()] != "" {
				continue
			}
			result.Skipped--
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", given.Title(), err)
		}
		if first, repeated := files[obj.title()]; repeated {
			return nil, fmt.Errorf("%s is in the input twice, in %s and in %s", obj.title(), first, given.File)
		}
		files[obj.title()], byOperator[obj.kind.Operator] = given.File, append(byOperator[obj.kind.Operator], obj)
		result.Objects = append(result.Objects, obj)
	}
	for _, operator := range previews {
		if objects := byOperator[operator.name]; len(objects) > 0 {
			if err := p.stage(ctx, operator.name, objects, result); err != nil {
				return nil, err
			}
			if err := operator.preview(p, ctx, objects, result); err != nil {
				return nil, err
			}
		}
	}
	if err := p.examineReleases(ctx, result); err != nil {
		return nil, err
	}
	result.Changes = slices.ContainsFunc(result.Objects, (*Object).changes) ||
		(result.Env != nil && result.Env.Changes()) || (result.Definitions != nil && result.Definitions.Changes())
	return result, nil
}

// AddWarnings adds those of lint's findings that no preview has made too.
func (r *Result) AddWarnings(findings []manifest.Finding) {
	known := map[string]bool{}
	for _, obj := range r.Objects {
		for _, function := range obj.functions() {
			for _, warning := range function.Warnings {
				known[warning.Message] = true
			}
		}
	}
	if r.Definitions != nil {
		for _, definition := range r.Definitions.Definitions {
			for _, warning := range definition.Warnings {
				known[warning] = true
			}
		}
	}
	for _, finding := range findings {
		if !known[finding.Message] {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s:%d: %s", finding.File, finding.Line, finding.Message))
		}
	}
}

// functions returns the effects on Functions that are listed under the object.
func (o *Object) functions() []functionpreview.FunctionChange {
	if o.Function != nil {
		return []functionpreview.FunctionChange{*o.Function}
	}
	return ptr.Deref(o.Package, functionpreview.PackageChange{}).Functions
}

func (o *Object) changes() bool {
	writes := func(change functionpreview.FunctionChange) bool {
		return change.Action != functionpreview.None && change.Action != functionpreview.Blocked
	}
	return o.Action != Unchanged || (o.Group != nil && o.Group.Changes) || slices.ContainsFunc(o.functions(), writes)
}

// propose returns the object as it would be stored.
func (p Planner) propose(ctx context.Context, given manifest.Object) (*Object, error) {
	kind, file := given.Kind, given.DeepCopy()
	if err := p.Require(kind); err != nil {
		return nil, err
	}
	stored := p.Blank(kind, file.GetName())
	if namespace := file.GetNamespace(); kind.Namespaced && namespace != "" {
		if p.NamespaceGiven && namespace != p.Namespace {
			return nil, fmt.Errorf("its namespace is not %s, which -n gives", p.Namespace)
		}
		stored.SetNamespace(namespace)
	}
	file.SetNamespace(stored.GetNamespace())

	obj := &Object{Kind: kind.Kind, Namespace: file.GetNamespace(), Name: file.GetName(), Action: Changed, kind: kind}
	err := p.Client.Get(ctx, client.ObjectKeyFromObject(stored), stored)
	if apierrors.IsNotFound(err) {
		obj.Action = Created
		stored.SetCreationTimestamp(metav1.Now()) // of two rivals, the older wins
	} else if err != nil {
		return nil, err
	}
	next := applied(stored, file)
	// Both get the defaults, as an installed CRD other than ours may not have them.
	for _, side := range []*unstructured.Unstructured{stored, next} {
		if kind.HoldsData() {
			foldStringData(side)
		} else {
			kind.Schema().Default(side.Object)
		}
	}
	equal := equality.Semantic.DeepEqual
	obj.keepsContent = obj.Action == Changed && equal(body(stored), body(next)) &&
		stored.GetAnnotations()[rollout.RetryAnnotation] == next.GetAnnotations()[rollout.RetryAnnotation]
	if obj.keepsContent && equal(stored.GetLabels(), next.GetLabels()) && equal(stored.GetAnnotations(), next.GetAnnotations()) {
		obj.Action = Unchanged
	}
	if obj.Action == Changed && p.Diff {
		obj.Fields = p.changedFields(stored, next)
	}
	obj.typed, err = lint.Typed(kind, next.Object)
	return obj, err
}

func body(obj *unstructured.Unstructured) map[string]any {
	fields := maps.Clone(obj.Object)
	delete(fields, "metadata")
	return fields
}
