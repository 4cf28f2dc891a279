// Package preview says what the operator would make of a package, a version or an app. It writes nothing.
//
// It has no access to a bucket, so what it says of a package in one is what the operator last found.
package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/archive"
	"github.com/quintet-dev/quintet/services/helmapp/internal/bucket"
	"github.com/quintet-dev/quintet/services/helmapp/internal/observe"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
	"github.com/quintet-dev/quintet/services/helmapp/internal/provenance"
)

// Package is an archive that the operator would accept.
type Package struct {
	Metadata v1alpha1.ChartMetadata `json:"metadata"`
	Digest   string                 `json:"digest"`
	// Bytes is what to upload. NeedsBucket reports that it is too large for spec.data.
	Bytes       []byte `json:"-"`
	NeedsBucket bool   `json:"needsBucket"`
	// Provenance is the .prov file, if there is one. SetProvenance checks it.
	Provenance []byte `json:"-"`
}

// SetProvenance adds a .prov file, which must be about this very package. The operator checks the signature.
func (p *Package) SetProvenance(prov []byte) error {
	file := plan.FileName(&plan.Version{Spec: v1alpha1.HelmApplicationVersionSpec{ChartMetadata: p.Metadata}})
	if err := provenance.Covers(prov, file, p.Digest); err != nil {
		return fmt.Errorf("not the package's provenance file: %w", err)
	}
	p.Provenance = prov
	return nil
}

// Inspect runs the operator's checks on the content of a .tgz file.
func Inspect(raw []byte) (Package, error) {
	pkg, err := archive.Inspect(raw)
	if err == nil && len(pkg.Bytes) > bucket.MaxPackageBytes {
		err = bucket.ErrTooLarge
	}
	if err != nil {
		return Package{}, fmt.Errorf("not a valid chart: %w", err)
	}
	large := len(pkg.Bytes) > v1alpha1.MaxInlineBytes
	return Package{Metadata: pkg.Metadata, Digest: pkg.Digest, Bytes: pkg.Bytes, NeedsBucket: large}, nil
}

// Version is one version as the store sees it.
type Version struct {
	// Name is the name of the object.
	Name    string         `json:"name"`
	App     string         `json:"app"`
	Chart   string         `json:"chart"`
	Version string         `json:"version"`
	Digest  string         `json:"digest,omitempty"`
	State   v1alpha1.State `json:"state"`
	// By and Comment are from the audit record of the state.
	By      string `json:"by,omitempty"`
	Comment string `json:"comment,omitempty"`
	// Served reports whether the version is in the index.
	Served    bool           `json:"served"`
	Outcome   status.Outcome `json:"outcome,omitzero"`
	Workspace string         `json:"workspace,omitempty"`
	// Signer is the key in the operator's keyring that signed the version.
	Signer string `json:"signer,omitempty"`
}

// Describe returns a stored version as its status has it.
func Describe(v *v1alpha1.HelmApplicationVersion) Version {
	version := Version{
		Name: v.Name, App: v.AppID(), Chart: v.Spec.Name, Version: v.Spec.Version, Digest: v.Spec.Digest,
		State: cmp.Or(v.Status.State, v1alpha1.StateDraft), Served: plan.Servable(v, true),
		Outcome: status.Of(v.Status.Conditions), Workspace: v.Workspace(), Signer: v.Annotations[v1alpha1.SignerAnnotation],
	}
	if len(v.Status.Audit) > 0 {
		version.By, version.Comment = v.Status.Audit[0].Operator, v.Status.Audit[0].Message
	}
	return version
}

// ForVersion says what v, whole and with its status, would settle as if it were stored.
func ForVersion(ctx context.Context, reader client.Reader, v *v1alpha1.HelmApplicationVersion) (Version, error) {
	inBucket := len(v.Spec.Data) == 0
	if !plan.Live(v) || (inBucket && !plan.Checked(v, true)) {
		return Describe(v), nil
	}
	facts, chart := plan.VersionFacts{HasBucket: inBucket, Now: time.Now()}, v.Spec.Name
	if !inBucket {
		facts.Package, facts.PackageErr = observe.Package(ctx, v, nil)
	}
	if facts.PackageErr == nil && !inBucket {
		chart = facts.Package.Metadata.Name
	}
	var appErr, rivalsErr, ownerErr error
	facts.App, appErr = observe.Origin(ctx, reader, v.AppID())
	facts.Rivals, rivalsErr = observe.VersionsOfChart(ctx, reader, chart)
	facts.ChartOwner, ownerErr = observe.ChartOwner(ctx, reader, facts.Rivals)
	if err := errors.Join(appErr, rivalsErr, ownerErr); err != nil {
		return Version{}, err
	}
	// The first pass may only fill in the name.
	settled := plan.ForVersion(plan.ForVersion(v, facts).Next, facts)
	version := Describe(settled.Next)
	// The keyring is out of reach, like the bucket.
	version.Outcome, version.Signer = settled.Outcome, v.Annotations[v1alpha1.SignerAnnotation]
	return version, nil
}

// App is what would become of an app.
type App struct {
	State         v1alpha1.State `json:"state"`
	LatestVersion string         `json:"latestVersion,omitempty"`
	Outcome       status.Outcome `json:"outcome"`
	// DeletedVersions and Deleted are the work of a workspace clean-up that the app asks for.
	DeletedVersions []string `json:"deletedVersions,omitempty"`
	Deleted         bool     `json:"deleted,omitempty"`
}

// ForApp says what app would settle as if it were stored.
func ForApp(ctx context.Context, reader client.Reader, app *v1alpha1.HelmApplication) (App, error) {
	family, err := observe.Family(ctx, reader, app.AppID())
	if err != nil {
		return App{}, err
	}
	var result App
	if !app.IsCopy() {
		family.Origin = app
	}
	if family.CleanupDue() {
		for _, v := range family.Unpublished() {
			result.DeletedVersions = append(result.DeletedVersions, v.Name)
		}
		family.Versions = slices.DeleteFunc(family.Versions, func(v plan.Version) bool {
			return slices.Contains(result.DeletedVersions, v.Name)
		})
		result.Deleted = !family.State().Published()
	}
	result.State, result.LatestVersion, result.Outcome = family.State(), family.Latest(app), family.Outcome(app)
	return result, nil
}
