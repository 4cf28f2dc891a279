package lint

import (
	"maps"
	"slices"
	"strings"

	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/suspend"
	appenv "github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	cozystack "github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
)

var (
	rolloutSources = []string{
		"SystemEnv", "UserEnv", "Package", cozystack.ApplicationDefinitionKind, cozystack.CozystackResourceDefinitionKind,
		"Secret", "ConfigMap",
	}
	// settings are the keys that users write, besides rollout.Settings. All are annotations but those in labels.
	settings = []string{
		rollout.WaveLabel, rollout.StagedLabel, rollout.ApprovedAnnotation, rollout.PromotedAnnotation, suspend.Annotation,
		appenv.DeliverToAnnotation, appenv.EnvFromAnnotation, appenv.ShareWithAnnotation, appenv.SourceLabel,
		appgroup.RetryAnnotation, appgroup.RemediationAnnotation, appgroup.KeepAnnotation, appgroup.RollbackOrderAnnotation,
		cozystack.ChartVersionAnnotation, cozystack.PinAnnotation, cozystack.AllowRestartAnnotation, cozystack.AllowReinstallAnnotation,
	}
	labels = []string{rollout.WaveLabel, rollout.StagedLabel, appenv.SourceLabel}
	// bookkeeping are the keys that operators write on their own kinds, which an exported manifest may have.
	bookkeeping = slices.Collect(maps.Keys(rollout.Mark{}.Annotations()))
)

// IsSource reports whether a change to an object of the kind rolls out to others.
func IsSource(kind *kinds.Kind) bool { return slices.Contains(rolloutSources, kind.Kind) }

// checkSettings finds the settings that an operator would never see, and so cannot report.
// A misspelt max-in-flight would move everything at once.
func (c *checker) checkSettings() {
	var ofRollouts []string
	for _, setting := range rollout.Settings {
		ofRollouts = append(ofRollouts, setting.Annotation)
	}
	annotations := c.GetAnnotations()
	policy := rollout.PolicyOf(c)
	unstaged := policy.MaxInFlight == 0 && policy.Err == nil
	for place, entries := range map[string]map[string]string{"annotations": annotations, "labels": c.GetLabels()} {
		for key := range entries {
			path := "metadata." + place + "." + key
			ofRollout := slices.Contains(ofRollouts, key) && (key != rollout.SoakAnnotation || c.Kind.Operator != "appgroup")
			switch meant := kinds.NearestWithin(2, key, slices.Concat(settings, ofRollouts)); {
			case slices.Contains(bookkeeping, key):
			case meant == "" && strings.HasPrefix(key, "quintet.dev/"):
				c.warn(path, "nothing reads %q", key)
			case meant == "":
			case meant != key:
				c.fail(path, "nothing reads %q; did you mean %q?", key, meant)
			case slices.Contains(labels, key) && place != "labels":
				c.fail(path, "%s has no effect as an annotation; make it a label", key)
			case !slices.Contains(labels, key) && place == "labels":
				c.fail(path, "%s has no effect as a label; make it an annotation", key)
			case (ofRollout || key == rollout.StagedLabel) && !IsSource(c.Kind):
				c.warn(path, "%s has an effect only on %s", key, strings.Join(rolloutSources, ", "))
			case ofRollout && key != rollout.MaxInFlightAnnotation && key != rollout.BakeAnnotation && unstaged:
				c.warn(path, "%s has no effect without stages: add the label %s, or %s here or as the operator's default", key,
					rollout.StagedLabel, rollout.MaxInFlightAnnotation)
			case (key == suspend.Annotation || key == appenv.SourceLabel) && entries[key] != "true" && entries[key] != "false":
				c.fail(path, `%s %s is %.40q: use "true" or "false"`, strings.TrimSuffix(place, "s"), key, entries[key])
			}
		}
	}
}
