package plan

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// Refusal is a reason not to roll a spec out, which trying again does not cure.
type Refusal struct{ Message string }

func (r *Refusal) Error() string { return r.Message }

// Refuse returns a *Refusal.
func Refuse(format string, args ...any) error {
	return &Refusal{fmt.Sprintf(format, args...)}
}

// Problems are in the order of the spec.
type Problems []finding.Finding

// Err returns a refusal that lists the problems, or nil if there are none.
func (p Problems) Err() error {
	if len(p) == 0 {
		return nil
	}
	messages := make([]string, len(p))
	for i, problem := range p {
		messages[i] = problem.Message
	}
	return &Refusal{listed(messages, "; ")}
}

// checker collects problems. subject starts each message.
type checker struct {
	problems      *Problems
	path, subject string
}

func (c checker) at(path string, args ...any) checker {
	c.path += fmt.Sprintf(path, args...)
	return c
}

func (c checker) about(kind, name string) checker {
	c.subject += fmt.Sprintf("%s %q: ", kind, name)
	return c
}

func (c checker) fail(format string, args ...any) {
	*c.problems = append(*c.problems, finding.At(c.path, "%s%s", c.subject, fmt.Sprintf(format, args...)))
}

// Validate finds the mistakes that show without a cluster or a chart.
func Validate(group *v1alpha1.ApplicationGroup) Problems {
	problems := ValidateSpec(&group.Spec)
	c := checker{problems: &problems, path: finding.Annotation("")}
	choice := v1alpha1.Remediation(group.Annotations[v1alpha1.RemediationAnnotation])
	if choice != "" && choice != v1alpha1.RemediationRollback && choice != v1alpha1.RemediationNone {
		c.at(v1alpha1.RemediationAnnotation).fail("annotation %s is %q; use Rollback or None", v1alpha1.RemediationAnnotation, choice)
	}
	order := v1alpha1.RollbackOrder(group.Annotations[v1alpha1.RollbackOrderAnnotation])
	if order != "" && order != v1alpha1.DependantsFirst && order != v1alpha1.DependenciesFirst {
		c.at(v1alpha1.RollbackOrderAnnotation).fail("annotation %s is %q; use DependantsFirst or DependenciesFirst",
			v1alpha1.RollbackOrderAnnotation, order)
	}
	_, _, err := Soak(group)
	return append(problems, finding.In(err)...)
}

// ValidateSpec is the part of Validate that needs only the spec.
func ValidateSpec(spec *v1alpha1.ApplicationGroupSpec) Problems {
	var problems Problems
	c := checker{problems: &problems, path: "spec"}
	c.duration("interval", spec.Interval)
	c = c.at(".applications")
	if count := len(spec.Applications); count == 0 {
		c.fail("spec.applications is empty; to uninstall everything, delete the group")
	} else if count > MaxReleases {
		c.fail("%s", tooMany(count))
		return problems
	}
	nodes := make([]node, len(spec.Applications))
	for i, app := range spec.Applications {
		nodes[i] = node{app.Name, app.Dependencies}
		c.at("[%d].spec", i).about("application", app.Name).application(app.Spec, spec.SourcePlacement)
		for j, wait := range app.WaitFor {
			c.at("[%d].waitFor[%d]", i, j).about("application", app.Name).waitFor(wait)
		}
	}
	c.graph("application", nodes, true)
	return problems
}

func tooMany(count int) string {
	return fmt.Sprintf("the group has %d releases and the limit is %d; divide it into several groups", count, MaxReleases)
}

type node struct {
	name  string
	after []string
}

// graph checks names and edges. Unless it is closed, an edge may lead to a node that is not listed.
func (c checker) graph(kind string, nodes []node, closed bool) {
	edges := graph{}
	for i, n := range nodes {
		if n.name == "" {
			c.at("[%d].name", i).fail("%s number %d has no name", kind, i+1)
		} else if _, taken := edges[n.name]; taken {
			c.at("[%d].name", i).fail("%s %q is listed twice", kind, n.name)
		}
		edges[n.name] = append(edges[n.name], n.after...)
	}
	for i, n := range nodes {
		for j, before := range n.after {
			if _, known := edges[before]; closed && !known {
				c.at("[%d].dependencies[%d]", i, j).fail("%s %q depends on %q, which is not defined", kind, n.name, before)
			}
		}
	}
	if cycle := edges.cycle(); cycle != nil {
		i := slices.IndexFunc(nodes, func(n node) bool { return n.name == cycle[0] })
		c.at("[%d].dependencies", i).fail("%ss depend on each other in a cycle: %s", kind, strings.Join(cycle, " -> "))
	}
}

func (c checker) application(spec *v1alpha1.ApplicationSpec, placement v1alpha1.SourcePlacement) {
	if spec == nil {
		c.fail("spec is missing")
		return
	}
	c.at(".chart").chart(spec.Chart)
	c.at(".release").release(spec.Release)
	if placement == v1alpha1.ReleaseNamespaceSources {
		source := SourceOf(spec, placement)
		namespace := cmp.Or(source.Ref.Namespace, source.SecretNamespace)
		if namespace != "" && namespace != spec.Release.TargetNamespace {
			c.at(".chart").fail("under sourcePlacement: ReleaseNamespace its source and credentials must be in namespace %s, not %s",
				spec.Release.TargetNamespace, namespace)
		}
	}
	if len(spec.Subcharts) > 0 {
		c.splittable(spec)
	}

	var subcharts, executors []node
	for _, subchart := range spec.Subcharts {
		subcharts = append(subcharts, node{subchart.Name, subchart.Dependencies})
	}
	c.at(".subcharts").graph("subchart", subcharts, false)
	for i, executor := range spec.Workflow {
		executors = append(executors, node{executor.Name, executor.Dependencies})
		c.at(".workflow[%d]", i).about("executor", executor.Name).executor(executor)
	}
	c.at(".workflow").graph("executor", executors, true)
}

func (c checker) splittable(spec *v1alpha1.ApplicationSpec) {
	if spec.Chart.SourceRef != nil {
		c.at(".subcharts").fail("a chart is split only from chart.url, since the operator has to download it")
	}
	for i, renderer := range orZero(spec.Release.PostRenderers) {
		for j, patch := range orZero(renderer.Kustomize).Patches {
			if patch.Target == nil {
				c.at(".release.postRenderers[%d].kustomize.patches[%d]", i, j).
					fail("a patch needs a target, or it fails in each part of the split chart that lacks its object")
			}
		}
	}
}

func (c checker) waitFor(wait v1alpha1.WaitFor) {
	version, err := schema.ParseGroupVersion(wait.APIVersion)
	if err != nil || version.Version == "" || wait.Kind == "" || wait.Name == "" {
		c.fail("waitFor needs an apiVersion such as apps/v1, a kind and a name")
	}
	c.dnsLabel("namespace", wait.Namespace)
	if wait.ReadyExpr != "" {
		if _, err := compileReadyExpr(wait.ReadyExpr); err != nil {
			c.at(".readyExpr").fail("readyExpr is not a CEL expression: %v", err)
		}
	}
}

func (c checker) chart(chart v1alpha1.ChartRef) {
	// The URL is not quoted, as it may hold a password.
	address, err := url.Parse(chart.URL)
	switch {
	case chart.SourceRef != nil && (chart.URL != "" || chart.AuthSecretRef != nil):
		c.at(".sourceRef").fail("chart.sourceRef replaces chart.url and chart.authSecretRef; remove those")
	case chart.SourceRef != nil && chart.SourceRef.Name == "":
		c.at(".sourceRef").fail("chart.sourceRef has no name")
	case chart.SourceRef != nil:
		c.dnsLabel("sourceRef.namespace", chart.SourceRef.Namespace)
	case chart.URL == "":
		c.at(".url").fail("chart needs a url or a sourceRef")
	case err != nil || address.Host == "" || !slices.Contains([]string{"http", "https", "oci"}, address.Scheme) ||
		!strings.HasPrefix(chart.URL, address.Scheme):
		c.at(".url").fail("chart.url must start with http://, https:// or oci://, and a host")
	case address.User != nil:
		c.at(".url").fail("chart.url holds credentials; move them to the Secret that chart.authSecretRef names")
	}
	if chart.Name == "" {
		c.at(".name").fail("chart.name is empty")
	}
	if chart.AuthSecretRef != nil && chart.AuthSecretRef.Name == "" {
		c.at(".authSecretRef").fail("chart.authSecretRef has no name")
	}
}

func (c checker) release(release v1alpha1.Release) {
	if release.TargetNamespace == "" {
		c.at(".targetNamespace").fail("release.targetNamespace is missing")
	}
	c.dnsLabel("targetNamespace", release.TargetNamespace)
	c.dnsLabel("releaseName", release.ReleaseName)
	if release.Values != nil && len(release.Values.Raw) > 0 && !bytes.HasPrefix(release.Values.Raw, []byte("{")) {
		c.at(".values").fail("release.values must be a map")
	}
	c.duration("interval", release.Interval)
	c.duration("timeout", release.Timeout)
	c.duration("install.timeout", orZero(release.Install).Timeout)
	c.duration("upgrade.timeout", orZero(release.Upgrade).Timeout)
	c.duration("rollback.timeout", orZero(release.Rollback).Timeout)
	c.duration("test.timeout", orZero(release.Test).Timeout)
	c.duration("uninstall.timeout", orZero(release.Uninstall).Timeout)
}

func (c checker) dnsLabel(field, value string) {
	if value != "" && len(validation.IsDNS1123Label(value)) > 0 {
		c.at(".%s", field).fail("%s %q may have only lower-case letters, digits and inner dashes", field, value)
	}
}

func (c checker) duration(field string, value v1alpha1.Duration) {
	// Flux takes no sign and no unit below a millisecond. Zero means unset, as Go clients write it.
	parsed, err := time.ParseDuration(cmp.Or(string(value), "0"))
	if err != nil || (parsed != 0 && parsed < time.Millisecond) {
		c.at(".%s", field).fail("%s %q is not a duration such as 90s or 5m", field, value)
	}
}

func (c checker) executor(executor v1alpha1.Executor) {
	if deploys(executor) {
		return
	}
	params, err := parseParams(executor)
	switch {
	case err != nil:
		c.at(".params").fail("params must be a map, such as {data: {}} or {configMapRef: {name: n, namespace: ns}}")
	case executor.Type == v1alpha1.KeptnExecutor && (params.ConfigMapRef.Name == "" || params.ConfigMapRef.Namespace == ""):
		c.at(".params").fail("params.configMapRef needs a name and a namespace")
	}
	if executor.Type == v1alpha1.CustomExecutor {
		if executor.Image == nil || executor.Image.Image == "" {
			c.at(".image").fail("image.image is missing")
			return
		}
		c.dnsLabel("image.name", executor.Image.Name)
	}
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		return *pointer
	}
	return value
}
