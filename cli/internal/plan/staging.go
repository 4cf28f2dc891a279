package plan

import (
	"context"
	"fmt"
	"strings"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/lint"
	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
	envpreview "github.com/quintet-dev/quintet/services/appenv/preview"
	function "github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	functionpreview "github.com/quintet-dev/quintet/services/function/preview"
)

// Staging is what a source's settings, and its operator's defaults, say of its rollout besides the cap.
type Staging struct {
	Soak     string `json:"soak"`
	RollBack bool   `json:"rollBack,omitempty"`
	// ApproveWaves are those that wait for a person.
	ApproveWaves []int    `json:"approveWaves,omitempty"`
	Checks       []string `json:"checks,omitempty"`
	Window       string   `json:"window,omitempty"`
	// Batches are the numbers of targets that move together, and AtLeast is how long their soaks take.
	Batches []int  `json:"batches,omitempty"`
	AtLeast string `json:"atLeast,omitempty"`
}

// Defaults returns an operator's settings for the sources that have none of their own.
func Defaults(operator cluster.Operator) rollout.Defaults {
	defaults := rollout.Defaults{}
	for _, setting := range rollout.Settings {
		if value, set := operator.Flags["default-"+strings.TrimPrefix(setting.Annotation, "quintet.dev/")]; set {
			defaults[setting.Annotation] = value
		}
	}
	return defaults
}

// stage gives the sources among one operator's objects its defaults, so that their previews take those into account.
func (p Planner) stage(ctx context.Context, name string, objects []*Object, result *Result) (err error) {
	var operator cluster.Operator
	for _, obj := range objects {
		if !lint.IsSource(obj.kind) || (obj.kind.HoldsData() && !envpreview.IsSource(obj.typed)) {
			continue
		}
		if operator.Namespace == "" {
			if operator, err = p.installation(ctx, name, result); err != nil {
				return err
			}
		}
		p.findRollback(ctx, operator, obj)
		for _, warning := range rollout.Fragile(obj.typed) {
			result.Warnings = append(result.Warnings, obj.title()+": "+warning.Message)
		}
		Defaults(operator).Apply(obj.typed)
		if policy := rollout.PolicyOf(obj.typed); policy.MaxInFlight > 0 {
			obj.Staging = &Staging{
				Soak: policy.Soak.String(), RollBack: policy.RollBackOnFailure, ApproveWaves: policy.Gates(), Checks: policy.Checks(), Window: policy.Window,
			}
		}
	}
	return nil
}

// findRollback notes that a source keeps content which was rolled back, and which its targets will so not get.
func (p Planner) findRollback(ctx context.Context, operator cluster.Operator, obj *Object) {
	if !obj.keepsContent {
		return
	}
	// Without the right to read the history, the plan shows more than will happen, and never less.
	store := history.Store{Reader: p.Client, Namespace: operator.Namespace}
	copied, _ := store.LoadCopy(ctx, history.Source{Namespace: obj.Namespace, UID: obj.typed.GetUID()})
	latest := copied.Latest()
	if latest == nil || latest.Outcome != history.RolledBack || copied.Find(latest.RolledBackTo) == nil {
		return
	}
	obj.RolledBack = latest
	if pkg, isPackage := obj.typed.(*function.Package); isPackage {
		functionpreview.Restore(pkg, copied.Find(latest.RolledBackTo), nil)
	}
}

// forecast adds how the object's rollout would go, if that is staged.
func (o *Object) forecast(course rollout.Course) {
	if o.Staging != nil && len(course.Batches) > 0 && o.RolledBack == nil {
		o.Staging.Batches, o.Staging.AtLeast = course.Batches, course.AtLeast.String()
	}
}

// listBatches writes a run of equal batches once, as in "1, 2, 4 (3 times), 1".
func listBatches(batches []int) string {
	var parts []string
	for len(batches) > 0 {
		part, run := fmt.Sprint(batches[0]), 1
		for run < len(batches) && batches[run] == batches[0] {
			run++
		}
		if run > 1 {
			part += fmt.Sprintf(" (%d times)", run)
		}
		parts, batches = append(parts, part), batches[run:]
	}
	return strings.Join(parts, ", ")
}

func (g *Staging) describe(s *section) {
	if len(g.Batches) > 1 {
		s.notes = append(s.notes, view.Plain.In("batches of "+listBatches(g.Batches)+": at least "+g.AtLeast))
	}
	if g.Window != "" {
		s.notes = append(s.notes, view.Plain.In("targets start to move only in the window "+g.Window))
	}
	for _, wave := range g.ApproveWaves {
		s.notes = append(s.notes, view.Yellow.In(fmt.Sprintf("wave %d waits for approval", wave)))
	}
	if len(g.Checks) > 0 {
		s.notes = append(s.notes, view.Plain.In("each target must pass the checks "+strings.Join(g.Checks, ", ")))
	}
	if g.RollBack {
		s.notes = append(s.notes, view.Plain.In("a failure rolls it back"))
	}
}
