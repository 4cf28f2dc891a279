package ship

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

// neverStalled are the Reason constants that need no entry: they report success, progress or a warning.
var neverStalled = regexp.MustCompile(`^(RolloutComplete|AllHealthy|Available|ScaledToZero|Succeeded|Failed|Progressing|` +
	`ResolvingChart|BucketUnavailable|ReleaseNotReady|UndeclaredModule|RequiredConfigMissing|NoInputTopic|EmptyTopic|` +
	`SinkFeedsSource|PodStuck)$`)

func TestEveryStalledReasonHasATroubleshootingEntry(t *testing.T) {
	page := read(t, testenv.Path(t, "docs/troubleshooting.md"))
	reasons := map[string]string{}
	for _, dir := range []string{"pkg", "services"} {
		require.NoError(t, filepath.WalkDir(testenv.Path(t, dir), func(path string, _ fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				for _, reason := range reasonsIn(t, path) {
					reasons[reason] = path
				}
			}
			return err
		}))
	}
	require.Contains(t, reasons, "RolloutHalted", "constants are found")
	require.Contains(t, reasons, "SecretNotUsed", "literals are found")

	for reason, path := range reasons {
		entry := regexp.MustCompile("(?m)^\\| [^|]*`" + reason + "`[^|]*\\|[^|]+\\|$")
		assert.True(t, neverStalled.MatchString(reason) || entry.MatchString(page), "%s, from %s, has no entry", reason, path)
	}
}

// reasonsIn returns the literals that a file passes to Stalled, and all its Reason constants,
// because a constant can reach Stalled through a variable.
func reasonsIn(t *testing.T, path string) (reasons []string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	require.NoError(t, err)
	add := func(value ast.Expr) {
		if literal, ok := value.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			reason, err := strconv.Unquote(literal.Value)
			require.NoError(t, err)
			reasons = append(reasons, reason)
		}
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.ValueSpec:
			for i, value := range node.Values {
				if strings.HasPrefix(node.Names[i].Name, "Reason") {
					add(value)
				}
			}
		case *ast.CallExpr:
			if function, ok := node.Fun.(*ast.SelectorExpr); ok && function.Sel.Name == "Stalled" && len(node.Args) > 0 {
				add(node.Args[0])
			}
		}
	}
	return reasons
}

func TestEveryAlertLinksToItsTroubleshootingEntry(t *testing.T) {
	sections := map[string]string{}
	for section := range strings.SplitSeq(read(t, testenv.Path(t, "docs/troubleshooting.md")), "\n## ") {
		heading, text, _ := strings.Cut(section, "\n")
		sections[strings.ToLower(strings.ReplaceAll(heading, " ", "-"))] = text
	}
	runbook := regexp.MustCompile(`runbook_url: https://\S+/docs/troubleshooting\.md#(\S+)`)

	alerts := strings.Split(read(t, testenv.Path(t, "charts/common/templates/_monitoring.tpl")), "- alert: ")[1:]
	require.NotEmpty(t, alerts)
	for _, alert := range alerts {
		name, rule, _ := strings.Cut(alert, "\n")
		link := runbook.FindStringSubmatch(rule)
		require.NotNil(t, link, "%s has no runbook_url", name)
		assert.Contains(t, sections[link[1]], "Alert: `"+name+"`")
	}
}
