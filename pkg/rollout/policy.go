package rollout

import (
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // the images have no zone files

	"github.com/robfig/cron/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/pkg/suspend"
)

// StagedLabel, as "true" on a source, asks for the recommended policy: growing batches, with rollback.
const StagedLabel = "quintet.dev/staged"

// Annotations on the source.
const (
	MaxInFlightAnnotation   = "quintet.dev/max-in-flight"
	MaxFailuresAnnotation   = "quintet.dev/max-failures"
	TargetTimeoutAnnotation = "quintet.dev/target-timeout"
	SoakAnnotation          = "quintet.dev/soak"
	BakeAnnotation          = "quintet.dev/bake"
	WindowAnnotation        = "quintet.dev/window"
	OnFailureAnnotation     = "quintet.dev/on-failure"
	ApproveWavesAnnotation  = "quintet.dev/approve-waves"
	ChecksAnnotation        = "quintet.dev/checks"
	// ApprovedAnnotation gives an approval: see [ApprovalOf].
	ApprovedAnnotation = "quintet.dev/approved"
	// RetryAnnotation, set to any new text, tries a revision that was halted or rolled back once more.
	RetryAnnotation = "quintet.dev/retry"
	// PromotedAnnotation sends a revision to every target at once. It is REVISION[/forget-earlier] WHO.
	PromotedAnnotation = "quintet.dev/promoted"
)

const (
	// DefaultTargetTimeout is how long a moved target has to become healthy.
	DefaultTargetTimeout = 10 * time.Minute
	// DefaultSoak is how long it must then stay so.
	DefaultSoak = 30 * time.Second
	// Unlimited, as max-in-flight, moves all targets at once whatever the operator's default is.
	Unlimited = "unlimited"

	maxChecks    = 10
	soaksPerBake = 10
	// largestBatch is a percentage, and holds under the recommended policy.
	largestBatch = 25
)

// Policy says how fast a change may spread. The zero value moves all targets at once.
type Policy struct {
	// MaxInFlight caps the targets that have moved and await a verdict. Zero is unstaged.
	MaxInFlight int
	// Percent makes MaxInFlight a percentage of all targets.
	Percent bool
	// Grow starts with one slot, and adds one for each target that proves the revision.
	Grow                      bool
	MaxFailures               int
	TargetTimeout, Soak, Bake time.Duration
	RollBackOnFailure         bool
	// Window is a cron expression for the minutes in which targets may start to move.
	Window string
	// Suspended holds the rollout at the user's request.
	Suspended bool
	// Err names the malformed settings. It is a field so that no caller can drop it and fall back to moving
	// everything: the rollout holds while it is set.
	Err error

	// gates and checks are lists.
	gates, checks string
}

// Setting is an annotation that is part of a [Policy].
type Setting struct {
	Annotation string
	// HasDefault means that an operator has a flag for it.
	HasDefault bool
	// Stages means that it makes sense only in stages, and so turns them on.
	Stages bool

	want  string
	parse func(*Policy, string) bool
}

// Settings lists them all.
var Settings = []Setting{
	{MaxInFlightAnnotation, true, false, "a count from 1, or a percentage from 1% to 100%, or " + Unlimited, func(p *Policy, value string) bool {
		digits, percent := strings.CutSuffix(value, "%")
		n, err := strconv.Atoi(digits)
		p.MaxInFlight, p.Percent, p.Grow = n, percent, false
		return value == Unlimited || (err == nil && n >= 1 && (!percent || n <= 100))
	}},
	{MaxFailuresAnnotation, true, false, "a count from 0", func(p *Policy, value string) bool {
		n, err := strconv.Atoi(value)
		p.MaxFailures = n
		return err == nil && n >= 0
	}},
	{TargetTimeoutAnnotation, true, false, "a positive duration such as 90s or 10m", func(p *Policy, value string) bool {
		return parseDuration(value, &p.TargetTimeout, 1)
	}},
	{SoakAnnotation, true, false, "a duration such as 0s, 30s or 5m", func(p *Policy, value string) bool {
		valid := parseDuration(value, &p.Soak, 0)
		p.Bake = soaksPerBake * p.Soak
		return valid
	}},
	{BakeAnnotation, true, false, "a duration such as 0s, 5m or 1h", func(p *Policy, value string) bool {
		return parseDuration(value, &p.Bake, 0)
	}},
	{OnFailureAnnotation, true, true, "halt or rollback", func(p *Policy, value string) bool {
		p.RollBackOnFailure = value == "rollback"
		return p.RollBackOnFailure || value == "halt"
	}},
	{WindowAnnotation, true, true, "five cron fields that match some minute, such as CRON_TZ=Europe/Berlin * 9-16 * * MON-FRI",
		func(p *Policy, value string) bool {
			p.Window = value
			return !opensAt(value, time.Unix(0, 0)).IsZero()
		}},
	{ApproveWavesAnnotation, false, true, "wave numbers such as 1,2", func(p *Policy, value string) bool {
		p.gates = value
		_, valid := integers(value)
		return valid
	}},
	{ChecksAnnotation, false, true, "the names of up to ten checks, such as errors,latency", func(p *Policy, value string) bool {
		p.checks = value
		misnamed := func(name string) bool { return len(validation.IsDNS1123Subdomain(name)) > 0 }
		return len(p.Checks()) <= maxChecks && !slices.ContainsFunc(p.Checks(), misnamed)
	}},
}

// parseDuration refuses more than a year, so that sums of durations cannot overflow.
func parseDuration(text string, into *time.Duration, least time.Duration) bool {
	d, err := time.ParseDuration(text)
	if err != nil || d < least || d > 366*24*time.Hour {
		return false
	}
	*into = d
	return true
}

// PolicyOf reads the policy from a source's label and annotations.
func PolicyOf(source metav1.Object) Policy { return Defaults(nil).PolicyOf(source) }

// PolicyOf reads the policy from a source's label and annotations, and takes what they leave open from the defaults.
func (d Defaults) PolicyOf(source metav1.Object) Policy {
	annotations := source.GetAnnotations()
	p := Policy{TargetTimeout: DefaultTargetTimeout, Soak: DefaultSoak, Bake: soaksPerBake * DefaultSoak, Suspended: suspend.Requested(source)}
	var problems []finding.Finding
	reject := func(key, value, want string) {
		problems = append(problems, finding.At(finding.Annotation(key), "annotation %s is %.60q: use %s", key, value, want))
	}
	if label, set := source.GetLabels()[StagedLabel]; label == "true" {
		p.MaxInFlight, p.Percent, p.Grow, p.RollBackOnFailure = largestBatch, true, true, true
	} else if set && label != "false" {
		problems = append(problems, finding.At(finding.Label(StagedLabel), `label %s is %q: use "true" or "false"`, StagedLabel, label))
	}
	stages := false
	for _, setting := range Settings {
		value, set := annotations[setting.Annotation]
		if !set {
			value, set = d[setting.Annotation]
			set = set && defaultHolds(source, setting.Annotation, value)
		}
		if set && !setting.parse(&p, strings.TrimSpace(value)) {
			reject(setting.Annotation, value, setting.want)
		}
		stages = stages || (set && setting.Stages && strings.TrimSpace(value) != "")
	}
	if _, said := annotations[MaxInFlightAnnotation]; stages && !said && p.MaxInFlight == 0 {
		p.MaxInFlight, p.Percent = 100, true
	}
	if _, _, valid := ApprovalOf(annotations[ApprovedAnnotation]); !valid {
		reject(ApprovedAnnotation, annotations[ApprovedAnnotation], "REVISION/WAVE, such as 4/1")
	}
	p.Err = finding.Join(problems...)
	return p
}

// opensAt returns now if the window is open, and else when it opens next. That is zero if it never does.
func opensAt(window string, now time.Time) time.Time {
	// The parser panics on a zone with no fields after it.
	if len(strings.Fields(window)) < 5 {
		return time.Time{}
	}
	schedule, err := cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(strings.Join(strings.Fields(window), " "))
	if err != nil {
		return time.Time{}
	}
	next := schedule.Next(now.UTC().Truncate(time.Minute).Add(-time.Second))
	if !next.IsZero() && next.Before(now) {
		return now
	}
	return next
}

// ApprovalOf reads "4/1" or "4/1,2": waves of revision 4. Any text may follow a space, to make an approval new.
func ApprovalOf(value string) (revision int, waves []int, valid bool) {
	if strings.TrimSpace(value) == "" {
		return 0, nil, true
	}
	number, list, _ := strings.Cut(strings.Fields(strings.ReplaceAll(value, ", ", ","))[0], "/")
	revision, err := strconv.Atoi(number)
	waves, valid = integers(list)
	return revision, waves, valid && err == nil && len(waves) > 0
}

func words(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func integers(list string) (numbers []int, valid bool) {
	for _, word := range words(list) {
		n, err := strconv.Atoi(word)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, n)
	}
	return numbers, true
}

// Gates returns the waves that wait for approval.
func (p Policy) Gates() []int {
	waves, _ := integers(p.gates)
	return waves
}

// Checks returns the names of the metric checks that a target must pass during its soak.
func (p Policy) Checks() []string { return words(p.checks) }

// Staged reports whether a target must wait for a decision before it moves.
func (p Policy) Staged() bool {
	return p.MaxInFlight > 0 || p.Suspended || p.Err != nil
}

// Cap is the most slots that there are for a fleet of the given size.
func (p Policy) Cap(targets int) int {
	switch {
	case p.MaxInFlight == 0:
		return targets
	case p.Percent:
		return (targets*p.MaxInFlight + 99) / 100
	default:
		return p.MaxInFlight
	}
}
