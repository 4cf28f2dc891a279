package chartrepo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// pickVersion returns the offered string that is wanted exactly, or else the highest that satisfies it as a range.
func pickVersion(name, wanted string, offered []string) (string, error) {
	wanted = cmp.Or(strings.TrimSpace(wanted), "*")
	if slices.Contains(offered, wanted) {
		return wanted, nil
	}
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return "", failf(ErrInvalid, "version %q of chart %s is neither a version nor a range", wanted, name)
	}

	var ascending []*semver.Version
	for _, text := range offered {
		if version, err := semver.NewVersion(text); err == nil {
			ascending = append(ascending, version)
		}
	}
	slices.SortFunc(ascending, func(a, b *semver.Version) int {
		return cmp.Or(a.Compare(b), cmp.Compare(a.Original(), b.Original()))
	})

	// Ranges ignore build metadata, but whoever names a build wants that one.
	exact, _ := semver.NewVersion(wanted)
	anyBuild := exact == nil || exact.Metadata() == ""
	for _, version := range slices.Backward(ascending) {
		if constraint.Check(version) && (anyBuild || version.Metadata() == exact.Metadata()) {
			return version.Original(), nil
		}
	}
	if len(ascending) == 0 {
		return "", failf(ErrNotFound, "chart %s has no versions", name)
	}
	return "", failf(ErrNotFound, "chart %s has no version %q; the nearest are %s", name, wanted, nearest(wanted, ascending))
}

// nearest lists the versions around the first one that wanted mentions, or else the highest.
func nearest(wanted string, ascending []*semver.Version) string {
	const shown = 4
	at := len(ascending)
	first, _, _ := strings.Cut(strings.TrimLeft(wanted, "<>=~^! "), " ")
	if version, err := semver.NewVersion(strings.TrimRight(first, ".xX*,")); err == nil {
		at, _ = slices.BinarySearchFunc(ascending, version, (*semver.Version).Compare)
	}
	from := max(0, min(at-shown/2, len(ascending)-shown))
	var names []string
	for _, version := range ascending[from:min(from+shown, len(ascending))] {
		names = append(names, version.Original())
	}
	return strings.Join(names, ", ")
}
