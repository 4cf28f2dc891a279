// Package render renders a release before and after a change, as Flux would, and compares the objects.
//
// A template can loop for ever or fill the memory, and neither can be stopped inside a Go process. So the work is done
// by copies of this program, which are killed at a limit. They have no credentials, and ask the parent for what they read.
package render

import (
	"crypto/sha256"
	"fmt"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/quintet-dev/quintet/cli/internal/diff"
	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

// Chart is a packaged chart.
type Chart struct {
	Digest string
	// Archive is not sent with a job. A worker that lacks it asks for it.
	Archive []byte `json:"-"`
	// Build, if set, replaces the build metadata of the chart's version, as Flux does for an OCI artifact.
	Build string `json:",omitempty"`
}

// NewChart returns the chart in an archive.
func NewChart(archive []byte) Chart {
	return Chart{Digest: fmt.Sprintf("%x", sha256.Sum256(archive)), Archive: archive}
}

// Release is one install or upgrade.
type Release struct {
	HelmRelease *helmv2.HelmRelease
	Chart       Chart
	// Revision is Helm's, and 1 for an install.
	Revision int
}

// Job compares two states of a release. Before is nil for an install, and After for an uninstall.
type Job struct {
	Before, After *Release
	// Reinstall says that Before is uninstalled first.
	Reinstall bool
	// Offline renders as "helm template --include-crds" does: it reads nothing from a cluster, and so hides nothing.
	// The result has the objects.
	Offline bool
}

// Result is what a job found. Changes are known only if there is no problem on either side.
type Result struct {
	Changes []diff.Change
	Dangers []Danger
	// NewAPIs is what the release's CRDs add to the cluster.
	NewAPIs       []string
	Before, After Side
	// Unread says what could not be read from the cluster.
	Unread string
	// Notes say where the rendering may differ from Flux's.
	Notes []string
}

// Side is one of the two renderings.
type Side struct {
	// Failure says why it does not render. It holds nothing that came from a Secret.
	Failure string
	Objects []diff.Object
}

// Query names an object of the cluster, or without a name all of a kind.
type Query struct {
	APIVersion, Kind, Namespace, Name string
}

// Setting is what all jobs of a pool share.
type Setting struct {
	Cluster helmchart.Cluster
	// Published, if not nil, has the strings that the result's readers know. The others that a release gives are withheld.
	Published map[string]bool
}

// A worker gets a Setting and then one Job at a time. It answers with any number of queries and then a result.
type (
	fromWorker struct {
		Query *Query
		// Chart is the digest of an archive that the worker needs.
		Chart  string
		Result *Result
	}
	// answer has neither field for an object that does not exist.
	answer struct {
		Object []byte
		Error  string
	}
)
