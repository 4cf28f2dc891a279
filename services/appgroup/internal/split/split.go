// Package split turns an umbrella chart into one chart for each of its
// subcharts and one for the parent, and proves that together they render what
// the whole does. It does no I/O, but for InWorker.
//
// Every part is the whole chart with the other parts' templates silenced. So
// each is installed, under any release name, with the application's full values.
package split

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

// Input is an application as it would be installed unsplit.
type Input struct {
	// Archive is the packaged chart.
	Archive []byte
	// Values is the application's values as JSON or YAML. It may be empty.
	Values []byte
	// SecretValues says that some of them are from a Secret, and so must not be quoted.
	SecretValues bool
	// SkipCRDs says that the crds/ folders will not be installed.
	SkipCRDs bool
	// ReleaseName is what templates see as .Release.Name in every part: the parent's release name.
	ReleaseName string
	Namespace   string
	// Listed is the subcharts that the application names, by alias where they
	// have one. One that the chart does not bundle is refused. One that is
	// disabled, or a library, is fine, but gets no part: drop its edges.
	Listed  []string
	Cluster helmchart.Cluster
}

// Part is a chart to be staged and installed as a release of its own.
type Part struct {
	// Subchart is the dependency's alias or name, and empty for the parent.
	Subchart string
	// SourceVersion is the version of the bundled subchart, or of the parent, for display.
	SourceVersion string
	// Name and Version go into the HelmRelease. Name is the whole chart's, and
	// Version is "<version>+<digest>". The digest follows from the archive, the
	// release name and Subchart alone, so new values need no new chart.
	Name, Version string
	Archive       []byte
	// NeedsFromParent lists the parent's objects without which this subchart
	// cannot become ready, such as "Secret shop-tls". If there are any, the part
	// has to be installed after the parent.
	NeedsFromParent []string
	// NeedsCRDsOf names, by Subchart, the parts whose crds/ folders must be installed first.
	NeedsCRDsOf []string
	// Objects lists what the part's release will own, such as "Secret shop/tls".
	Objects []string
}

// Result is a split that was proved equal to the whole.
type Result struct {
	// Parts has the enabled subcharts by name, then the parent, which is always there.
	Parts []Part
	// Warnings are sentences for the user, in a stable order.
	Warnings []string
}

// Refusal says why a chart cannot be split with these values. Trying again will not help.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

func refusef(format string, args ...any) error {
	return &Refusal{Reason: fmt.Sprintf(format, args...)}
}

// Split returns the parts of a chart, or a *Refusal. The only other error is the context's.
func Split(ctx context.Context, in Input) (*Result, error) {
	result, err := split(ctx, in)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return result, err
}

func split(ctx context.Context, in Input) (*Result, error) {
	source, err := loadUmbrella(in.Archive)
	if err != nil {
		return nil, err
	}
	for _, name := range in.Listed {
		if bundled := source.subchartNames(); !slices.Contains(bundled, name) {
			return nil, refusef("chart %s has no subchart %q; it bundles [%s]", source.Name(), name, strings.Join(bundled, ", "))
		}
	}

	installing, err := newRenderer(in, false)
	if err != nil {
		return nil, err
	}
	whole, err := installing.whole(ctx)
	if err != nil {
		return nil, refusef("chart %s does not render, so its split cannot be checked: %v", source.Name(), err)
	}
	var parts []Part
	for _, subchart := range append(slices.Clone(whole.subcharts), parent) {
		part, err := source.part(subchart, in.ReleaseName)
		if err != nil {
			return nil, refusef("cannot package %s: %v", partName(subchart), err)
		}
		parts = append(parts, part)
	}
	rendered, err := installing.verify(ctx, whole, parts)
	if err != nil {
		return nil, err
	}
	installing.findCRDProviders(ctx, parts, rendered)

	// Many charts refuse to render an upgrade unless they can look up their live
	// Secrets. Then there is nothing to compare with.
	upgrading, err := newRenderer(in, true)
	if err != nil {
		return nil, err
	}
	if upgraded, err := upgrading.whole(ctx); err == nil {
		if _, err := upgrading.verify(ctx, upgraded, parts); err != nil {
			return nil, refusef("on upgrade, %v", err)
		}
	}
	return inferOrder(parts, rendered, in.Namespace), nil
}

// parent is the Subchart of the part that holds the chart's own templates.
const parent = ""

func partName(subchart string) string {
	if subchart == parent {
		return "the parent"
	}
	return "subchart " + subchart
}
