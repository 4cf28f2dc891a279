package review

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/quintet-dev/quintet/cli/internal/diff"
)

// Category is a kind of risk.
type Category string

// The categories.
const (
	ClusterRBAC Category = "cluster RBAC"
	Privileged  Category = "privileged"
	HostAccess  Category = "host access"
	Webhook     Category = "webhook"
	CRD         Category = "CRD"
	Hook        Category = "hook"
	Lookup      Category = "lookup"
	Image       Category = "image"
)

var gravestFirst = []Category{ClusterRBAC, Privileged, HostAccess, Webhook, CRD, Hook, Lookup, Image}

// Risk is something that a reviewer should look at first.
type Risk struct {
	Category Category `json:"category"`
	Object   string   `json:"object"`
	Detail   string   `json:"detail"`
}

// newRisks returns the risks in after that before does not have.
func newRisks(before, after []diff.Object) (risks []Risk) {
	known := map[Risk]bool{}
	for _, o := range before {
		for _, risk := range risksOf(o) {
			known[identity(risk)] = true
		}
	}
	old := diff.ByKey(before)
	for _, o := range after {
		for _, risk := range risksOf(o) {
			if !known[identity(risk)] {
				known[identity(risk)], risks = true, append(risks, risk)
			}
		}
		// What these do is in too many fields to list, so any change counts.
		category, sensitive := sensitiveKind(o)
		previous, existed := old[o.Key()]
		if sensitive && existed && slices.ContainsFunc(diff.Fields(previous, o), changesBehaviour) {
			risks = append(risks, Risk{category, title(o), "changed"})
		}
	}
	slices.SortStableFunc(risks, func(a, b Risk) int {
		return slices.Index(gravestFirst, a.Category) - slices.Index(gravestFirst, b.Category)
	})
	return risks
}

// identity makes an image the same risk in any object.
func identity(risk Risk) Risk {
	if risk.Category == Image {
		risk.Object = ""
	}
	return risk
}

// changesBehaviour leaves out labels and annotations, as most charts put their version there.
func changesBehaviour(change diff.Change) bool { return !strings.Contains(change.Field, "metadata.") }

func title(o diff.Object) string {
	return o.Text("kind") + " " + path.Join(o.Namespace, o.Text("metadata", "name"))
}

func sensitiveKind(o diff.Object) (Category, bool) {
	switch o.GroupKind().Group {
	case "admissionregistration.k8s.io", "apiregistration.k8s.io":
		return Webhook, true
	case "apiextensions.k8s.io":
		return CRD, true
	}
	return Hook, o.IsHook()
}

func risksOf(o diff.Object) (risks []Risk) {
	add := func(category Category, format string, args ...any) {
		risks = append(risks, Risk{category, title(o), fmt.Sprintf(format, args...)})
	}
	if o.IsHook() {
		add(Hook, "runs at %s", strings.Join(o.HookEvents(), ","))
	}
	if category, sensitive := sensitiveKind(o); sensitive && category != Hook {
		add(category, "new")
	}
	if o.GroupKind().Group == "rbac.authorization.k8s.io" {
		for _, grant := range grants(o) {
			add(ClusterRBAC, "%s", grant)
		}
	}
	// A pod's spec is looked for at any depth, as custom resources hold them too. A CRD only describes such fields.
	if o.GroupKind().Group != "apiextensions.k8s.io" {
		eachField(o.Body, "", func(holder, key string, value any) {
			if category, detail := fieldRisk(key, value); category == Image {
				add(category, "%s", detail)
			} else if category != "" {
				add(category, "%s", strings.TrimPrefix(holder+": "+detail, ": "))
			}
		})
	}
	return risks
}

// grants describes the rights that an RBAC object gives beyond its release's namespace.
func grants(o diff.Object) (found []string) {
	kind := o.Text("kind")
	if strings.HasSuffix(kind, "Binding") && (o.Text("roleRef", "kind") == "ClusterRole" || o.Namespace != "") {
		for _, subject := range items(o.Body["subjects"]) {
			namespace, _ := subject["namespace"].(string)
			found = append(found, fmt.Sprintf("binds %s %s to %v %s", o.Text("roleRef", "kind"), o.Text("roleRef", "name"),
				subject["kind"], path.Join(namespace, fmt.Sprint(subject["name"]))))
		}
	}
	if kind != "ClusterRole" && (kind != "Role" || o.Namespace == "") {
		return found
	}
	for _, rule := range items(o.Body["rules"]) {
		targets := words(rule["nonResourceURLs"])
		for _, group := range words(rule["apiGroups"]) {
			for _, resource := range words(rule["resources"]) {
				targets = append(targets, strings.TrimSuffix(resource+"."+group, "."))
			}
		}
		grant := strings.Join(words(rule["verbs"]), ", ") + " on " + strings.Join(targets, ", ")
		if names := words(rule["resourceNames"]); len(names) > 0 {
			grant += " named " + strings.Join(names, ", ")
		}
		found = append(found, grant)
	}
	if rule := o.Body["aggregationRule"]; rule != nil {
		found = append(found, fmt.Sprint("takes the rules of other roles: ", rule))
	}
	eachField(o.Body["metadata"], "", func(_, key string, _ any) {
		if role, aggregates := strings.CutPrefix(key, "rbac.authorization.k8s.io/aggregate-to-"); aggregates {
			found = append(found, "adds its rules to the role "+role)
		}
	})
	return found
}

func fieldRisk(key string, value any) (_ Category, detail string) {
	fields, _ := value.(map[string]any)
	detail = fmt.Sprint(key, " ", value)
	switch key {
	case "privileged", "allowPrivilegeEscalation", "hostProcess":
		if value == true {
			return Privileged, detail
		}
	case "runAsUser", "procMount":
		if detail == "runAsUser 0" || value == "Unmasked" {
			return Privileged, detail
		}
	case "seccompProfile", "appArmorProfile":
		if fields["type"] == "Unconfined" {
			return Privileged, key + " Unconfined"
		}
	case "capabilities":
		if added := words(fields["add"]); len(added) > 0 {
			return Privileged, "capabilities " + strings.Join(added, ", ")
		}
	case "hostNetwork", "hostPID", "hostIPC", "hostPort":
		if value != false && value != nil && detail != "hostPort 0" {
			return HostAccess, detail
		}
	case "hostPath":
		return HostAccess, fmt.Sprint("hostPath ", fields["path"])
	case "image":
		if image, isText := value.(string); isText && image != "" {
			return Image, image
		}
	}
	return "", ""
}

// eachField visits every field of a tree. holder is the name of the nearest container or volume around it.
func eachField(value any, holder string, visit func(holder, key string, value any)) {
	for _, item := range items(value) {
		name, _ := item["name"].(string)
		eachField(item, cmp.Or(name, holder), visit)
	}
	fields, _ := value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		visit(holder, key, fields[key])
		eachField(fields[key], holder, visit)
	}
}

func items(value any) (found []map[string]any) {
	list, _ := value.([]any)
	for _, item := range list {
		if fields, isMap := item.(map[string]any); isMap {
			found = append(found, fields)
		}
	}
	return found
}

func words(value any) (found []string) {
	list, _ := value.([]any)
	for _, item := range list {
		found = append(found, fmt.Sprint(item))
	}
	slices.Sort(found)
	return found
}

var newLookup = regexp.MustCompile(`(?m)^\+.*\blookup\s+["$.(]`)

// lookupRisks finds templates that start to read the cluster. What they render there cannot be seen here.
func lookupRisks(files []File) (risks []Risk) {
	for _, file := range files {
		if strings.Contains(file.Path, "templates/") && newLookup.MatchString(file.Diff) {
			risks = append(risks, Risk{Lookup, file.Path, "reads the cluster, so it may render other objects there"})
		}
	}
	return risks
}
