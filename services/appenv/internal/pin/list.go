package pin

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/history"
)

const (
	// Version is that of the formats. A Namespace with a list has it in the label named as [Annotation].
	Version = "v1"

	// maxKeyBytes keeps a source with thousands of keys from filling a Namespace's annotations, which hold 256 KiB.
	maxKeyBytes = 4 << 10
	// listLag is how long the API server may go on handing out the previous first copy.
	listLag = 2 * time.Second

	skipLine = "skip"
	never    = "-"
)

// List is what a Namespace tells the admission policy. The policy can parse no JSON, so it is lines of words.
type List struct {
	Entries map[Ref]Entry
	// Skip names the workloads and ServiceAccounts, as Kind/name, whose pods read the sources themselves.
	Skip []string
}

// Entry has the live copies of one source.
type Entry struct {
	// Since is when another copy last became the first. It is zero until one does.
	Since time.Time
	// Next is the name of the next copy. The policy knows it beforehand, since the API server's view of the list
	// lags, and a pod that got the old value instead would pass for proof of the new one.
	Next string
	// Copies starts with the one for pods whose template names none.
	Copies []Copy
}

// Copy is one that pods may be pointed at.
type Copy struct {
	Name string
	// Keys is "=" and its keys with commas between them, or empty if they are too many.
	Keys string
}

// ListOf reads a Namespace's list.
func ListOf(namespace *corev1.Namespace) List { return ParseList(namespace.Annotations[Annotation]) }

// ParseList leaves out a damaged line, which is then written anew.
func ParseList(text string) List {
	list := List{Entries: map[Ref]Entry{}}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) > 0 && words[0] == skipLine {
			list.Skip = words[1:]
		} else if len(words) > 3 && len(words[2]) > TokenLength && Ref(words[0]).valid() {
			entry := Entry{Next: words[2]}
			entry.Since, _ = time.Parse(time.RFC3339, words[1]) // never is the zero time
			for _, word := range words[3:] {
				name, _, _ := strings.Cut(word, "=")
				entry.Copies = append(entry.Copies, Copy{name, word[len(name):]})
			}
			list.Entries[Ref(words[0])] = entry
		}
	}
	return list
}

// Apply makes a Namespace say l.
func (l List) Apply(namespace *corev1.Namespace) {
	var lines []string
	for _, source := range slices.Sorted(maps.Keys(l.Entries)) {
		entry := l.Entries[source]
		words := []string{string(source), never, entry.Next}
		if !entry.Since.IsZero() {
			words[1] = entry.Since.UTC().Format(time.RFC3339)
		}
		for _, copied := range entry.Copies {
			words = append(words, copied.Name+copied.Keys)
		}
		lines = append(lines, strings.Join(words, " "))
	}
	if len(lines) == 0 {
		delete(namespace.Labels, Annotation)
		delete(namespace.Annotations, Annotation)
		return
	}
	if len(l.Skip) > 0 {
		lines = append(lines, skipLine+" "+strings.Join(slices.Compact(slices.Sorted(slices.Values(l.Skip))), " "))
	}
	metav1.SetMetaDataLabel(&namespace.ObjectMeta, Annotation, Version)
	metav1.SetMetaDataAnnotation(&namespace.ObjectMeta, Annotation, strings.Join(lines, "\n"))
}

// Has reports whether a copy is live.
func (l List) Has(copied Ref) bool {
	for source, entry := range l.Entries {
		if slices.ContainsFunc(entry.Copies, func(c Copy) bool { return source.Sibling(c.Name) == copied }) {
			return true
		}
	}
	return false
}

// Find returns the name of the source's live copy of a revision, or is empty.
func (e Entry) Find(source Ref, copies Copies, revision history.Data) string {
	for _, copied := range e.Copies {
		if copies.Holds(source, copied.Name, revision) {
			return copied.Name
		}
	}
	return ""
}

func (e Entry) stem() string { return e.Next[:len(e.Next)-TokenLength] }

// Held returns the copy that all of a workload's pods hold, or is empty if there is none. pinned is false if the
// template names no copy of this entry: such pods got the first one, or are older than the label and count as if they had.
func (e Entry) Held(source Ref, w Workload) (name string, pinned bool) {
	if name := w.Pins()[source]; strings.HasPrefix(name, e.stem()) {
		return name, true
	}
	if !e.Since.IsZero() && !w.GetCreationTimestamp().After(e.Since.Add(listLag)) {
		return "", false
	}
	return e.Copies[0].Name, false
}

// Wish is what a source's rollout needs of its entry.
type Wish struct {
	Source client.Object
	// Wanted is the revision that targets move to, and Good the one that a rollback would need, if any.
	Wanted, Good history.Data
	// First is the revision for pods that are in no rollout. If it is nil, they keep getting the same.
	First history.Data
}

// WishOf reads a rollout. complete means that no target is waiting or in flight.
func WishOf(source client.Object, record *history.Record, wanted history.Data, complete bool) Wish {
	w := Wish{Source: source, Wanted: wanted}
	if good := record.LastGood(); good != nil {
		w.Good = record.Data[good.Number]
	}
	switch state := record.Latest().State(); {
	case state == history.Halted:
		w.First = w.Good
	case complete || state == history.Baking || record.Latest().Final():
		w.First = wanted
	}
	return w
}

// Equal reports whether the two need the same.
func (w Wish) Equal(other Wish) bool {
	same := func(a, b history.Data) bool { return (a == nil) == (b == nil) && a.Equal(b) }
	return w.Source.GetUID() == other.Source.GetUID() && same(w.Wanted, other.Wanted) && same(w.Good, other.Good) && same(w.First, other.First)
}

// Update returns the entry that meets a wish, and the copies to make before it is written. before may be zero.
// named are the copies that templates ask for, and token returns [TokenLength] random characters.
func (w Wish) Update(before Entry, copies Copies, named map[string]bool, now time.Time, token func() string) (Entry, []client.Object) {
	source, after := RefOf(w.Source), Entry{Since: before.Since, Next: before.Next}
	if after.Next == "" {
		after.Next = prefix(w.Source.GetName()) + token() + token()
	}
	var missing []client.Object
	add := func(name string, content history.Data) {
		if !slices.ContainsFunc(after.Copies, func(c Copy) bool { return c.Name == name }) {
			after.Copies = append(after.Copies, Copy{name, keysOf(content)})
		}
	}
	need := func(revision history.Data) {
		name := before.Find(source, copies, revision)
		if name == "" {
			// The name is taken if a crash came between making a copy and listing it.
			if copies[source.Sibling(after.Next)] != nil && !copies.Holds(source, after.Next, revision) {
				after.Next = after.stem() + token()
			}
			name, after.Next = after.Next, after.stem()+token()
			if copies[source.Sibling(name)] == nil {
				missing = append(missing, NewCopy(w.Source, name, revision))
			}
		}
		add(name, revision)
	}

	first := w.First
	if first == nil && len(before.Copies) > 0 {
		first = w.Good
		if copies[source.Sibling(before.Copies[0].Name)] != nil {
			first = Content(copies[source.Sibling(before.Copies[0].Name)])
		}
	}
	if first != nil && !first.Equal(w.Wanted) {
		need(first)
	}
	need(w.Wanted)
	for _, copied := range before.Copies {
		if obj := copies[source.Sibling(copied.Name)]; obj != nil && (named[copied.Name] || copies.Holds(source, copied.Name, w.Good)) {
			add(copied.Name, Content(obj))
		}
	}
	if cmp.Or(before.Copies...).Name != after.Copies[0].Name && before.Next != "" {
		after.Since = now
	}
	return after, missing
}

func keysOf(content history.Data) string {
	keys := strings.Join(slices.Sorted(maps.Keys(Values(content))), ",")
	if len(keys) > maxKeyBytes {
		return ""
	}
	return "=" + keys
}
