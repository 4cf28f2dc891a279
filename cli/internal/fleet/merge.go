package fleet

import (
	"fmt"
	"slices"
	"strings"
)

// maxAttempts bounds the work for an item that is unlike all others, of which a fleet can have thousands.
const maxAttempts = 50

// texts returns the parts of an item that can hold a release's names.
func (it *item) texts() []*string {
	return []*string{&it.Name, &it.Namespace, &it.Field, &it.From, &it.To, &it.message}
}

// shared is an item that is true of several releases, with a pattern for each of its texts.
type shared struct {
	first    item
	patterns []pattern
	members  []*member
}

// merger collects the items of a fleet.
type merger struct {
	all []*shared
	// byShape groups them by what must be equal for two to be alike.
	byShape map[string][]*shared
	// newAPIs are those that the plan's CRDs bring.
	newAPIs map[string]bool
}

func newMerger() *merger { return &merger{byShape: map[string][]*shared{}, newAPIs: map[string]bool{}} }

func (m *merger) add(release *member, items []item) {
	for _, it := range items {
		if it.class == newAPI {
			m.newAPIs[it.message] = true
			continue
		}
		shape := fmt.Sprint([]any{it.class, it.unless, it.Action, it.Kind, it.Template, it.Hook, it.Immutable, strings.Count(it.To, "\n")})
		candidates := m.byShape[shape]
		joins := func(s *shared) bool { return s.join(release, it, false) }
		widens := func(s *shared) bool { return s.join(release, it, true) }
		if slices.ContainsFunc(candidates, joins) || slices.ContainsFunc(candidates[max(0, len(candidates)-maxAttempts):], widens) {
			continue
		}
		added := &shared{first: it, members: []*member{release}}
		for _, text := range it.texts() {
			added.patterns = append(added.patterns, literal(*text))
		}
		m.all, m.byShape[shape] = append(m.all, added), append(candidates, added)
	}
}

// join adds a release if its item fits the patterns. With widen, a pattern may change if it still fits every member.
func (s *shared) join(release *member, it item, widen bool) bool {
	if s.members[len(s.members)-1] == release {
		return false // two items of one release are two things, even if both are withheld and so read the same
	}
	var widened []pattern
	for i, text := range it.texts() {
		if s.patterns[i].matches(*text, release) {
			continue
		}
		if !widen {
			return false
		}
		wider := unify(*s.first.texts()[i], *text, s.members[0], release)
		if wider == nil || slices.ContainsFunc(s.members, func(m *member) bool {
			return !wider.matches(s.patterns[i].fill(m.names), m)
		}) {
			return false
		}
		if widened == nil {
			widened = slices.Clone(s.patterns)
		}
		widened[i] = wider
	}
	if widened != nil {
		s.patterns = widened
	}
	s.members = append(s.members, release)
	return true
}

// general returns the item with placeholders for the names that differ.
func (s *shared) general() item {
	it := s.first
	for i, text := range it.texts() {
		*text = s.patterns[i].fill(placeholders)
	}
	return it
}

func (s *shared) titles() []string {
	titles := []string{}
	for _, m := range s.members {
		if m.title != "" {
			titles = append(titles, m.title)
		}
	}
	slices.Sort(titles)
	return titles
}

// report puts together the differences that the same releases have.
func (m *merger) report() *Report {
	report, groups := &Report{}, map[string]int{}
	for _, s := range m.all {
		it, releases := s.general(), s.titles()
		switch found := (Finding{Message: it.message, Releases: releases}); it.class {
		case difference:
			key := strings.Join(releases, " ")
			if _, known := groups[key]; !known {
				groups[key], report.Diffs = len(report.Diffs), append(report.Diffs, Diff{Releases: releases})
			}
			group := &report.Diffs[groups[key]]
			group.Changes = append(group.Changes, it.Change)
		case unchanged:
			report.Unchanged = releases
		case unread:
			report.Unread = append(report.Unread, found)
		case note:
			report.Notes = append(report.Notes, found)
		default:
			found.Class = it.class
			if !m.newAPIs[it.unless] {
				report.Dangers = append(report.Dangers, found)
			}
		}
	}
	slices.SortStableFunc(report.Dangers, func(a, b Finding) int {
		return slices.Index(gravestFirst, a.Class) - slices.Index(gravestFirst, b.Class)
	})
	slices.SortStableFunc(report.Diffs, func(a, b Diff) int { return len(a.Releases) - len(b.Releases) })
	return report
}
