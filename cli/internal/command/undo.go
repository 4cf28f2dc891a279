package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/cli/internal/lint"
	"github.com/quintet-dev/quintet/cli/internal/progress"
	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/history"
	envpreview "github.com/quintet-dev/quintet/services/appenv/preview"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	grouppreview "github.com/quintet-dev/quintet/services/appgroup/preview"
	cozystack "github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	cozypreview "github.com/quintet-dev/quintet/services/cozystack-config/preview"
	function "github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	functionpreview "github.com/quintet-dev/quintet/services/function/preview"
)

// undone is the result of undo.
type undone struct {
	Source  history.Source    `json:"source"`
	To      progress.Revision `json:"to"`
	Changed bool              `json:"changed"`
	DryRun  bool              `json:"dryRun,omitempty"`
}

func (s *session) undo() *cobra.Command {
	var to int
	var dryRun bool
	cmd := &cobra.Command{
		Use: "undo KIND/NAME", Short: "Write an earlier revision to a source or a group",
		Long: "Write an earlier revision to a source or a group, with your own rights. It then rolls out like any other change.\n" +
			"Except for a Package's image, this reads the source's record, which is a Secret in the operator's namespace.",
		Example: "  quintet undo systemenv/smtp-host\n  quintet undo -n streams package/orders --to 3 --dry-run",
	}
	cmd.Flags().IntVar(&to, "to", 0, "The revision to write (default: the last good one before the present one)")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "Have the API server check the write, and store nothing")
	return s.onRecorded(cmd, recordedKinds, func(ctx context.Context, r *subject) error {
		result, err := r.undo(ctx, to, dryRun)
		if err != nil {
			return err
		}
		if tool := gitOpsTool(r.obj); tool != "" && result.Changed {
			s.errOut.Line(view.Yellow, "warning: %s manages %s, and will write the present revision again; revert the change in Git too",
				tool, r.title())
		}
		return s.show(result, func(screen view.Screen) {
			verb := map[bool]string{false: "is set back to", true: "would be set back to"}[dryRun]
			if !result.Changed {
				verb = "already has the content of"
			}
			screen.Line(view.Plain, "%s %s %s", r.title(), verb, &result.To)
		})
	})
}

// readRecord returns the subject as its own type, and its record. Whoever can write ConfigMaps beside a source can
// forge its history, so that stands in only for a Package, whose image it has.
func (r *subject) readRecord(ctx context.Context) (client.Object, *history.Record, error) {
	typed, err := lint.Typed(r.kind, r.obj.Object)
	if err != nil {
		return nil, nil, err
	}
	record, err := r.store().Load(ctx, r.Source)
	if imageIsEnough(typed) && (apierrors.IsForbidden(err) || (err == nil && record.Latest() == nil)) {
		return typed, &history.Record{History: r.History}, nil
	}
	return typed, record, err
}

func imageIsEnough(obj client.Object) bool {
	_, isPackage := obj.(*function.Package)
	return isPackage
}

// holds reports whether a source has the content of a revision.
func holds(source client.Object, record *history.Record, entry *history.Entry) bool {
	restored := source.DeepCopyObject().(client.Object)
	return restore(restored, entry, record.Data[entry.Number]) == nil && equality.Semantic.DeepEqual(source, restored)
}

func (r *subject) undo(ctx context.Context, to int, dryRun bool) (undone, error) {
	before, record, err := r.readRecord(ctx)
	if err != nil {
		return undone{}, err
	}
	// Content that is invalid, or that the operator has yet to see, is no revision. A group's record has pinned
	// versions, so it differs from the spec in any case.
	latest := record.Latest()
	unrecorded := latest != nil && r.kind != groupKind() && !holds(before, record, latest)
	entry, err := chooseRevision(&record.History, to, unrecorded)
	if err != nil {
		return undone{}, fmt.Errorf("%s %w", r.title(), err)
	}
	if record.Data[entry.Number] == nil && !imageIsEnough(before) {
		return undone{}, fmt.Errorf("the content of revision %d is no longer kept", entry.Number)
	}

	after := before.DeepCopyObject().(client.Object)
	if err := restore(after, entry, record.Data[entry.Number]); err != nil {
		return undone{}, err
	}
	difference, err := client.MergeFrom(before).Data(after)
	result := undone{Source: r.Source, To: progress.RevisionOf(*entry), Changed: string(difference) != "{}", DryRun: dryRun}
	if err != nil || !result.Changed {
		return result, err
	}
	annotated := metav1.ObjectMeta{Annotations: after.GetAnnotations()}
	metav1.SetMetaDataAnnotation(&annotated, history.CauseAnnotation, fmt.Sprintf("undo of revision %d to %d", latest.Number, entry.Number))
	after.SetAnnotations(annotated.Annotations)
	options := []client.PatchOption{client.FieldOwner(fieldManager)}
	if dryRun {
		options = append(options, client.DryRunAll)
	}
	return result, r.Client.Patch(ctx, after, undoPatch(before, after), options...)
}

// undoPatch replaces a group's spec whole. A merge patch would drop each null from its values, where null means
// "remove the chart's default".
func undoPatch(before, after client.Object) client.Patch {
	group, isGroup := after.(*appgroup.ApplicationGroup)
	if !isGroup {
		return guard.Patch(before)
	}
	text, _ := json.Marshal([]map[string]any{ // it came from JSON
		{"op": "add", "path": "/spec", "value": group.Spec},
		{"op": "add", "path": "/metadata/annotations", "value": group.Annotations},
		{"op": "replace", "path": "/metadata/resourceVersion", "value": before.GetResourceVersion()},
	})
	return client.RawPatch(types.JSONPatchType, text)
}

func chooseRevision(h *history.History, to int, unrecorded bool) (*history.Entry, error) {
	if entry := h.Find(to); entry != nil {
		return entry, nil
	} else if to != 0 {
		return nil, fmt.Errorf("has no revision %d; quintet history lists those that are kept", to)
	}
	if latest := h.Latest(); unrecorded && (latest.State() == history.Good || latest.State() == history.Baking) {
		return latest, nil
	}
	for i, entry := range slices.Backward(h.Revisions) {
		if entry.Outcome == history.Good && i < len(h.Revisions)-1 {
			return &h.Revisions[i], nil
		}
	}
	return nil, errors.New("has no earlier revision that was good; name one from quintet history with --to")
}

func restore(obj client.Object, entry *history.Entry, data history.Data) error {
	switch obj := obj.(type) {
	case *function.Package:
		functionpreview.Restore(obj, entry, data)
	case *appgroup.ApplicationGroup:
		return grouppreview.Restore(obj, data)
	case cozystack.Definition:
		return cozypreview.Restore(obj, data)
	default:
		envpreview.Restore(obj, data)
	}
	return nil
}

// gitOpsTool names the tool that applies the object, or is empty.
func gitOpsTool(obj metav1.Object) string {
	labels := obj.GetLabels()
	byArgo := slices.ContainsFunc(obj.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == "argocd-controller"
	})
	switch {
	case labels["kustomize.toolkit.fluxcd.io/name"] != "" || labels["helm.toolkit.fluxcd.io/name"] != "":
		return "Flux"
	case byArgo || obj.GetAnnotations()["argocd.argoproj.io/tracking-id"] != "":
		return "Argo CD"
	}
	return ""
}
