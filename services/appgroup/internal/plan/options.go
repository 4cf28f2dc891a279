package plan

import (
	"cmp"
	"strings"
	"time"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// defaultDuration is the default of every interval and timeout.
const defaultDuration = 5 * time.Minute

// durationOf returns the first of choices that is set.
func durationOf(choices ...v1alpha1.Duration) time.Duration {
	for _, choice := range choices {
		if parsed, err := time.ParseDuration(string(choice)); err == nil && parsed > 0 {
			return parsed
		}
	}
	return defaultDuration
}

// Interval is the time between safety checks of a group.
func Interval(group *v1alpha1.ApplicationGroup) time.Duration {
	return max(durationOf(group.Spec.Interval), time.Second)
}

// Remediates reports whether a failed rollout of the group is undone. disabled is the operator's default.
func Remediates(group *v1alpha1.ApplicationGroup, disabled bool) bool {
	choice := cmp.Or(group.Spec.Remediation, v1alpha1.Remediation(group.Annotations[v1alpha1.RemediationAnnotation]))
	return choice == v1alpha1.RemediationRollback || (choice == "" && !disabled)
}

// keptApps returns the applications that the group never uninstalls.
func keptApps(group *v1alpha1.ApplicationGroup) map[string]bool {
	kept := map[string]bool{}
	for name := range strings.SplitSeq(group.Annotations[v1alpha1.KeepAnnotation], ",") {
		kept[strings.TrimSpace(name)] = true
	}
	for _, app := range group.Spec.Applications {
		if keeps(app) {
			kept[app.Name] = true
		}
	}
	return kept
}

func keeps(app v1alpha1.Application) bool { return app.Prune != nil && !*app.Prune }
