package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/cli/internal/manifest"
	envpreview "github.com/quintet-dev/quintet/services/appenv/preview"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	grouppreview "github.com/quintet-dev/quintet/services/appgroup/preview"
	cozystack "github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	cozypreview "github.com/quintet-dev/quintet/services/cozystack-config/preview"
	function "github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	functionpreview "github.com/quintet-dev/quintet/services/function/preview"
	helmapp "github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	storepreview "github.com/quintet-dev/quintet/services/helmapp/preview"
)

// askOperator adds what the object's operator finds. others holds the whole input by title.
func (c *checker) askOperator(others map[string]*checker) {
	switch obj := c.typed.(type) {
	case *appgroup.ApplicationGroup:
		for _, problem := range grouppreview.Lint(obj) {
			c.place(manifest.Error, problem.Path, problem.Message)
		}
	case cozystack.Definition:
		faults, warnings := cozypreview.Lint(obj)
		c.place(manifest.Error, "", faults...)
		c.place(manifest.Warning, "", warnings...)
	case *function.Package:
		c.placeReport(functionpreview.LintPackage(obj))
	case *function.Function:
		var pkg *function.Package
		key := obj.PackageKey()
		if other := others[kinds.Of(function.GroupVersion.WithKind("Package")).Title(key.Namespace, key.Name)]; other != nil {
			pkg, _ = other.typed.(*function.Package)
		}
		c.placeReport(functionpreview.LintFunction(obj, pkg))
	case *helmapp.HelmApplicationVersion:
		if _, err := storepreview.Inspect(obj.Spec.Data); err != nil && len(obj.Spec.Data) > 0 {
			c.fail("spec.data", "spec.data is %v", err)
		}
	default:
		for _, finding := range envpreview.Lint(obj) {
			var path string
			for _, step := range finding.Path {
				path += fmt.Sprint(".", step)
			}
			// A UserEnv with no namespace gets one from -n.
			if path != ".metadata.namespace" || obj.GetNamespace() != "" {
				c.place(manifest.Error, path[1:], finding.Message)
			}
		}
	}
}

func (c *checker) placeReport(report functionpreview.Report) {
	for _, finding := range report.Errors {
		c.place(manifest.Error, "", finding.Message)
	}
	for _, finding := range report.Warnings {
		c.place(manifest.Warning, "", finding.Message)
	}
}

var mention = regexp.MustCompile(`\b(annotation|label) ([\w.-]+/[\w.-]*\w)|\bspec(?:\.\w+|\[[^\]]*\])+`)

// place adds messages at path. Where that is empty or names only the metadata, each goes to the first field that it mentions.
func (c *checker) place(severity manifest.Severity, path string, messages ...string) {
	for _, joined := range messages {
		// A rollout policy reports all its annotations in one message.
		for message := range strings.SplitSeq(strings.ReplaceAll(joined, "; annotation ", "\x00annotation "), "\x00") {
			at := path
			switch match := mention.FindStringSubmatch(message); {
			case match == nil || (path != "" && path != "metadata.annotations"):
			case match[1] != "":
				at = "metadata." + match[1] + "s." + match[2]
			default:
				at = strings.ReplaceAll(match[0], `"`, "")
			}
			c.findings = append(c.findings, c.Finding(severity, cmp.Or(at, "spec"), "%s", message))
		}
	}
}
