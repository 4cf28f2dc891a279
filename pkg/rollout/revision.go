package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/status"
)

// maxTextBytes bounds each text in an entry, and so the record, at any number of targets.
const maxTextBytes = 1024

// Revision is what a source hands to its targets.
type Revision struct {
	// Title is shown to anyone, so it is an image or a chart and never a value.
	Title string
	// Data is nil while the source has nothing valid to hand out.
	Data history.Data
	// Own, if set, is the one key of Data that the source itself gives. The others come from the operator's settings,
	// and are not rolled back together with it.
	Own string
	// Number and Since, when it began to spread, are set once the revision is in the record.
	Number int
	Since  time.Time
}

// Requests are what a source's metadata asks for, besides its policy.
type Requests struct {
	Cause, Retry, Approval, Promotion string
	// Manager, if set, returns the field manager that last set an annotation, or the revision if given no name.
	Manager func(annotation string) string
}

// RequestsOf reads them. fields name those of the source that make its revision.
func RequestsOf(source metav1.Object, fields ...string) Requests {
	text := func(key string) string { return plain(source.GetAnnotations()[key]) }
	return Requests{
		Cause: text(history.CauseAnnotation), Retry: text(RetryAnnotation), Approval: text(ApprovedAnnotation), Promotion: text(PromotedAnnotation),
		Manager: func(annotation string) string {
			names := fields
			if annotation != "" {
				names = []string{annotation}
			}
			managers := append([]string{""}, Managers(source, names...)...)
			return managers[len(managers)-1]
		},
	}
}

func (r Requests) manager(annotation string) string {
	if r.Manager == nil {
		return ""
	}
	return r.Manager(annotation)
}

func plain(text string) string { return status.Truncate(status.Escape(text), maxTextBytes) }

func stamp(now time.Time) metav1.Time { return metav1.NewTime(now.UTC().Truncate(time.Second)) }

// Wanted returns the revision that targets should hold, and the one for a target that has nothing to keep, which is
// never one that has halted.
func Wanted(record *history.Record, present Revision) (wanted, initial Revision) {
	if changed(record, present) {
		return present, present
	}
	wanted = recorded(record, present)
	if good := record.LastGood(); good != nil && record.Latest().Outcome == history.Halted {
		return wanted, returnTo(record, good, present)
	}
	return wanted, wanted
}

// recorded returns what the record says that targets should hold. Its data is nil if that was not kept.
func recorded(record *history.Record, present Revision) Revision {
	latest := record.Latest()
	if latest == nil {
		return Revision{}
	}
	if good := rolledBackTo(record); good != nil {
		return returnTo(record, good, present)
	}
	revision := Revision{Title: latest.Title, Data: record.Data[latest.Number], Number: latest.Number, Since: latest.Time.Time}
	if revision.Data == nil && !changed(record, present) {
		revision.Data = present.Data
	}
	return revision
}

func rolledBackTo(record *history.Record) *history.Entry {
	if latest := record.Latest(); latest != nil && latest.Outcome == history.RolledBack && record.Data[latest.RolledBackTo] != nil {
		return record.Find(latest.RolledBackTo)
	}
	return nil
}

// returnTo returns an earlier revision, with the operator's present settings unless only those had changed.
func returnTo(record *history.Record, good *history.Entry, present Revision) Revision {
	latest := record.Latest()
	revision := Revision{Title: good.Title, Data: record.Data[good.Number], Number: good.Number, Since: cmp.Or(latest.FailedAt, latest.Time).Time}
	if own := present.Own; own != "" && string(record.Data[latest.Number][own]) != string(revision.Data[own]) {
		kept := revision.Data[own]
		revision.Data = maps.Clone(present.Data)
		revision.Data[own] = kept
	}
	return revision
}

// changed reports whether the source says something that the record lacks.
func changed(record *history.Record, present Revision) bool {
	latest := record.Latest()
	if latest == nil {
		return true
	}
	data := record.Data[latest.Number]
	if data == nil {
		return record.Digest != present.Data.Digest()
	}
	// New settings of the operator must not bring back what was rolled back.
	if good, own := rolledBackTo(record), present.Own; good != nil && own != "" && string(data[own]) != string(record.Data[good.Number][own]) {
		return string(data[own]) != string(present.Data[own])
	}
	return !data.Equal(present.Data)
}

// nextEntry returns the entry of a revision that is to begin, or nil.
func nextEntry(record *history.Record, in *Input) *history.Entry {
	asked, latest := in.Requests, record.Latest()
	entry := history.Entry{Time: stamp(in.Now)}
	switch {
	case changed(record, in.Revision):
		entry.Manager = asked.manager("")
		if asked.Cause != record.SeenCause {
			entry.Cause = asked.Cause
		}
	case latest.Stopped() && asked.Retry != "" && asked.Retry != record.SeenRetry:
		entry.Manager, entry.Cause = asked.manager(RetryAnnotation), fmt.Sprint("retry of revision ", latest.Number)
	case latest.Outcome == history.RolledBack && promotionOf(record, in) != nil:
		entry.Promotion = promotionOf(record, in)
		entry.Manager, entry.Cause = entry.Promotion.Manager, fmt.Sprint("promotion of revision ", latest.Number)
	default:
		return nil
	}
	entry.Title = plain(in.Revision.Title)
	return new(entry)
}

// promotionOf returns a new promotion of the latest revision, or nil.
func promotionOf(record *history.Record, in *Input) *history.Promotion {
	if in.Requests.Promotion == record.SeenPromotion {
		return nil
	}
	what, who, _ := strings.Cut(strings.TrimSpace(in.Requests.Promotion), " ")
	number, forget := strings.CutSuffix(what, "/forget-earlier")
	if number != strconv.Itoa(record.Latest().Number) {
		return nil
	}
	return &history.Promotion{Time: stamp(in.Now), Manager: in.Requests.manager(PromotedAnnotation), By: who, ForgotEarlier: forget}
}

// grant notes new approvals and a new promotion of the latest revision.
func (r *Rollout) grant(in *Input) {
	asked := in.Requests
	if promotion := promotionOf(r.record, in); promotion != nil {
		r.edit().Latest().Promotion = promotion
	}
	if number, waves, valid := ApprovalOf(asked.Approval); asked.Approval != r.record.SeenApproval && valid && number == r.record.Latest().Number {
		for _, wave := range waves {
			if slices.Contains(in.Policy.Gates(), wave) && !r.approved(wave) {
				latest := r.edit().Latest()
				latest.Approvals = append(slices.Clip(latest.Approvals),
					history.Approval{Wave: wave, Time: stamp(in.Now), Manager: asked.manager(ApprovedAnnotation)})
			}
		}
	}
}

// noteSeen keeps a request from counting for a revision that came after it, which nobody had seen.
func (r *Rollout) noteSeen(asked Requests) {
	// A retry that Git's tool removes and puts back must not count twice.
	retry := cmp.Or(asked.Retry, r.record.SeenRetry)
	if record := r.record; record.SeenRetry != retry || record.SeenApproval != asked.Approval || record.SeenPromotion != asked.Promotion {
		record = r.edit()
		record.SeenRetry, record.SeenApproval, record.SeenPromotion = retry, asked.Approval, asked.Promotion
	}
	if latest := r.record.Latest(); latest.Promotion != nil && latest.Promotion.ForgotEarlier && len(r.record.Data) > 1 {
		r.edit().Data = map[int]history.Data{latest.Number: r.record.Data[latest.Number]}
	}
}

func (r *Rollout) approved(wave int) bool {
	return slices.ContainsFunc(r.record.Latest().Approvals, func(a history.Approval) bool { return a.Wave == wave })
}
