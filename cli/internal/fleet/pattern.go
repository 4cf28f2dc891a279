package fleet

import (
	"cmp"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/quintet-dev/quintet/cli/internal/render"
)

// Two releases' texts are alike if they differ only where each has its own name. Replacing the names beforehand would
// not do: for a release called redis, it would also change the image redis:7, which every release has.

// The names that a release has in its objects. The full name is the one that "helm create" makes of release and chart.
const (
	ownRelease = iota
	ownNamespace
	ownFullName
	ownObject
	ownObjectNamespace
	nameKinds
)

var placeholders = [nameKinds]string{"<release>", "<namespace>", "<fullname>", "<name>", "<its namespace>"}

// member is one release.
type member struct {
	// title is the HelmRelease's namespace/name. It is empty for a chart that no release uses yet.
	title string
	names [nameKinds]string
}

func memberOf(change Change) *member {
	if chartOnly(change) {
		return &member{}
	}
	release := cmp.Or(change.After, change.Before)
	name, chart := render.ReleaseName(release), ""
	if running := deployed(change.Before); running != nil {
		chart = running.ChartName
	} else if release.Spec.Chart != nil {
		chart = release.Spec.Chart.Spec.Chart
	}
	full := name
	if !strings.Contains(name, chart) {
		full = name + "-" + chart
		full = strings.TrimSuffix(full[:min(len(full), validation.DNS1123LabelMaxLength)], "-")
	}
	return &member{release.Namespace + "/" + release.Name, [nameKinds]string{
		name, release.GetReleaseNamespace(), full, release.Name, release.Namespace,
	}}
}

// pattern is a text with holes for a release's names.
type pattern []piece

// piece is literal text, followed by one of the names unless that is noName.
type piece struct {
	text string
	name int
}

const noName = -1

func literal(text string) pattern { return pattern{{text, noName}} }

func (p pattern) fill(names [nameKinds]string) string {
	var text strings.Builder
	for _, piece := range p {
		text.WriteString(piece.text)
		if piece.name != noName {
			text.WriteString(names[piece.name])
		}
	}
	return text.String()
}

// matches is fill and a comparison, without the copy.
func (p pattern) matches(text string, m *member) (found bool) {
	for _, piece := range p {
		if text, found = strings.CutPrefix(text, piece.text); found && piece.name != noName {
			text, found = strings.CutPrefix(text, m.names[piece.name])
		}
		if !found {
			return false
		}
	}
	return text == ""
}

// unify returns a pattern that gives a for one member and b for the other, or nil. It has as few holes as it can.
func unify(a, b string, ofA, ofB *member) pattern {
	failed := map[[2]int]bool{}
	var from func(i, j int) pattern
	from = func(i, j int) pattern {
		same := 0
		for i+same < len(a) && j+same < len(b) && a[i+same] == b[j+same] {
			same++
		}
		if i+same == len(a) && j+same == len(b) {
			return literal(a[i:])
		}
		if failed[[2]int{i, j}] {
			return nil
		}
		// The first difference has to lie within a name, which can have begun a little earlier.
		for skip := same; skip >= max(0, same-validation.DNS1123SubdomainMaxLength); skip-- {
			for kind := range nameKinds {
				nameA, nameB := ofA.names[kind], ofB.names[kind]
				if nameA == nameB || !wordAt(a, i+skip, nameA) || !wordAt(b, j+skip, nameB) {
					continue
				}
				if rest := from(i+skip+len(nameA), j+skip+len(nameB)); rest != nil {
					return append(pattern{{a[i : i+skip], kind}}, rest...)
				}
			}
		}
		failed[[2]int{i, j}] = true
		return nil
	}
	return from(0, 0)
}

// wordAt reports whether text has word at a position, with no letter or digit next to it.
func wordAt(text string, at int, word string) bool {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
	}
	return word != "" && strings.HasPrefix(text[at:], word) && !inWord(at-1) && !inWord(at+len(word))
}
