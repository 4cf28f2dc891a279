package publish

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/archive"
	"github.com/quintet-dev/quintet/services/helmapp/internal/observe"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
	"github.com/quintet-dev/quintet/services/helmapp/preview"
)

// PushOptions say where packages go.
type PushOptions struct {
	// App defaults to the app that has the chart's other versions, or else to the chart's name.
	App string
	// Workspace is for an app that has to be created. One that exists must be in it.
	Workspace string
	// Replace allows other bytes for a version that is a draft or was rejected.
	Replace bool
}

// The actions of a push.
const (
	Created   = "created"
	Replaced  = "replaced"
	Unchanged = "unchanged"
)

// Push stores each package as a draft, unless the store has it. It returns the versions that it stored or found,
// also together with an error.
func (s Store) Push(ctx context.Context, options PushOptions, packages ...preview.Package) (results []Result, err error) {
	for _, pkg := range packages {
		v, action, err := s.push(ctx, options, pkg)
		if err != nil {
			return results, err
		}
		err = s.await(ctx, v)
		if err == nil && v.Spec.Digest != pkg.Digest && v.Spec.Digest != "" {
			err = fmt.Errorf("%s now holds another package, which someone pushed at the same time", title(v))
		}
		if err == nil && len(pkg.Provenance) > 0 && len(v.Spec.Provenance) == 0 {
			err = fmt.Errorf("%s is stored without its provenance file, for which the installed CRD has no field", title(v))
		}
		results = append(results, Result{preview.Describe(v), action})
		if err != nil {
			return results, err
		}
	}
	return results, nil
}

func (s Store) push(ctx context.Context, options PushOptions, pkg preview.Package) (*plan.Version, string, error) {
	stored, err := observe.VersionsOfChart(ctx, s.client, pkg.Metadata.Name)
	if err != nil {
		return nil, "", err
	}
	appName, existing := place(stored, pkg, options.App)
	if existing != nil && holds(existing, pkg) {
		return existing, Unchanged, nil
	}
	if pkg.NeedsBucket && s.bucket == nil {
		return nil, "", fmt.Errorf(
			"%s %s has %d KiB, and above %d a chart goes in the operator's bucket; name that with --s3-endpoint",
			pkg.Metadata.Name, pkg.Metadata.Version, (len(pkg.Bytes)+1023)>>10, v1alpha1.MaxInlineBytes>>10)
	}
	if existing != nil {
		err := retry.RetryOnConflict(conflictBackoff, func() error {
			if err := s.reread(ctx, existing); err != nil {
				return err
			}
			if err := mayReplace(existing, pkg, options.Replace); err != nil {
				return err
			}
			return s.write(ctx, existing, pkg)
		})
		return existing, Replaced, err
	}

	app, err := s.ensureApp(ctx, appName, options.Workspace, pkg.Metadata)
	if err != nil {
		return nil, "", err
	}
	name := objectName(pkg.Metadata.Name+"-"+pkg.Metadata.Version, validation.DNS1123SubdomainMaxLength)
	v := &plan.Version{ObjectMeta: s.metadata(name, app.Labels[v1alpha1.WorkspaceLabel])}
	v.Labels[v1alpha1.AppLabel] = app.Name
	err = s.write(ctx, v, pkg)
	if apierrors.IsAlreadyExists(err) {
		if err := s.reread(ctx, v); err != nil || (holds(v, pkg) && v.DeletionTimestamp == nil) {
			return v, Unchanged, err
		}
		err = fmt.Errorf("the name %s belongs to another version, or to one that is still being deleted", v.Name)
	}
	return v, Created, err
}

// place returns the app for pkg, and the version that has its name and number, preferably one with the same bytes.
func place(stored []plan.Version, pkg preview.Package, app string) (string, *plan.Version) {
	var home string
	var existing *plan.Version
	for i := range stored {
		v := &stored[i]
		if v.Spec.Name != pkg.Metadata.Name || v.DeletionTimestamp != nil {
			continue
		}
		// A version that is stalled in another workspace's chart must not draw the owner's versions to its app.
		intruder := status.Of(v.Status.Conditions).Reason == plan.ReasonForeignChart
		if !intruder && (home == "" || v.Status.State.Published()) {
			home = cmp.Or(v.AppID(), home)
		}
		better := existing == nil || holds(v, pkg) || (!holds(existing, pkg) && plan.Outranks(v, existing))
		if v.Spec.Version == pkg.Metadata.Version && better {
			existing = v
		}
	}
	return cmp.Or(app, home, objectName(pkg.Metadata.Name, validation.LabelValueMaxLength)), existing
}

// holds reports whether a push of pkg would add nothing to v.
func holds(v *plan.Version, pkg preview.Package) bool {
	return plan.PresentDigest(v) == pkg.Digest && (len(pkg.Provenance) == 0 || bytes.Equal(v.Spec.Provenance, pkg.Provenance))
}

func mayReplace(v *plan.Version, pkg preview.Package, asked bool) error {
	difference := "other bytes"
	if plan.PresentDigest(v) == pkg.Digest {
		difference = "another provenance file or none"
	}
	switch state := cmp.Or(v.Status.State, v1alpha1.StateDraft); {
	case state != v1alpha1.StateDraft && state != v1alpha1.StateRejected:
		return fmt.Errorf("%s is %s with %s; give the chart a new version number", title(v), state, difference)
	case !asked:
		return fmt.Errorf("%s is in the store with %s (state %s); use --replace, or give the chart a new version number",
			title(v), difference, state)
	}
	return nil
}

// write creates or updates v with pkg as its package.
func (s Store) write(ctx context.Context, v *plan.Version, pkg preview.Package) error {
	v.Spec = v1alpha1.HelmApplicationVersionSpec{Digest: pkg.Digest, Provenance: pkg.Provenance}
	v.Spec.Name, v.Spec.Version = pkg.Metadata.Name, pkg.Metadata.Version
	send := func(c client.Client, v *plan.Version) error {
		if v.UID == "" {
			return c.Create(ctx, v)
		}
		return c.Update(ctx, v)
	}
	if !pkg.NeedsBucket {
		v.Spec.Data = pkg.Bytes
		return send(s.client, v)
	}
	keys := plan.BucketKeys(v)
	if len(keys) == 0 {
		return fmt.Errorf("the name %s is reserved in the bucket", v.Name)
	}
	// The operator cannot watch the bucket, so the package goes first. The dry run
	// keeps a push that would be refused from overwriting another version's.
	err := send(client.NewDryRunClient(s.client), v.DeepCopy())
	if err != nil {
		return err
	}
	err = s.bucket.Put(ctx, keys[0], pkg.Bytes)
	if err != nil {
		return err
	}
	return send(s.client, v)
}

func (s Store) ensureApp(ctx context.Context, name, workspace string, chart v1alpha1.ChartMetadata) (*plan.App, error) {
	if len(validation.IsValidLabelValue(name)) > 0 {
		return nil, fmt.Errorf("%.80q cannot name an app; use up to 63 lower-case letters, digits, dots and dashes", name)
	}
	app := &plan.App{}
	err := s.client.Get(ctx, client.ObjectKey{Name: name}, app)
	if apierrors.IsNotFound(err) {
		app.ObjectMeta = s.metadata(name, workspace)
		// With no description or home page of its own, the app shows those of its newest release.
		app.Spec = v1alpha1.HelmApplicationSpec{Name: chart.Name, Icon: chart.Icon}
		err = s.client.Create(ctx, app)
		if apierrors.IsAlreadyExists(err) {
			return s.ensureApp(ctx, name, workspace, chart)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case app.IsCopy():
		return nil, fmt.Errorf("%s is the store's copy of the app %s; choose another with --app", name, app.AppID())
	case app.DeletionTimestamp != nil:
		return nil, fmt.Errorf("the app %s is being deleted", name)
	case workspace != "" && workspace != app.Workspace():
		return nil, fmt.Errorf("the app %s is in the workspace %q, not %q", name, app.Workspace(), workspace)
	}
	return app, nil
}

func (s Store) metadata(name, workspace string) metav1.ObjectMeta {
	metadata := metav1.ObjectMeta{Name: name, Labels: map[string]string{}}
	metav1.SetMetaDataAnnotation(&metadata, v1alpha1.CreatorAnnotation, s.user)
	if workspace != "" {
		metadata.Labels[v1alpha1.WorkspaceLabel] = workspace
	}
	return metadata
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// objectName returns text if it can name an object, and otherwise something like it that is as unique.
func objectName(text string, limit int) string {
	reserved := func(name string) bool {
		return len(plan.BucketKeys(&plan.Version{ObjectMeta: metav1.ObjectMeta{Name: name}})) == 0
	}
	if len(text) <= limit && len(validation.IsDNS1123Subdomain(text)) == 0 && !reserved(text) {
		return text
	}
	suffix, name := "-"+archive.Digest([]byte(text))[:8], notInName.ReplaceAllString(strings.ToLower(text), "-")
	if reserved(name + suffix) {
		name = "chart-" + name
	}
	return strings.TrimRight(name[:min(len(name), limit-len(suffix))], "-") + suffix
}
