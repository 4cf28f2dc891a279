package ship

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

var (
	codeBlock    = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor  = regexp.MustCompile(`[^\pL\pN _-]`)
	relativeLink = regexp.MustCompile(`\]\(([^):\s]+)\)`)
	// ownLink is how an alert's runbook_url or a chart's NOTES point into the repository.
	ownLink = regexp.MustCompile(`github\.com/quintet-dev/quintet/(?:blob|tree)/main/([\w./#-]*\w)`)
)

// anchorsOf spells a page's headings as GitHub does.
func anchorsOf(page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}

// linksIn returns what a file links to, as paths from the top of the repository.
func linksIn(name, text string) (links []string) {
	for _, match := range ownLink.FindAllStringSubmatch(text, -1) {
		links = append(links, match[1])
	}
	if path.Ext(name) != ".md" {
		return links
	}
	for _, match := range relativeLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
		if strings.HasPrefix(match[1], "#") {
			links = append(links, name+match[1])
		} else {
			links = append(links, path.Join(path.Dir(name), match[1]))
		}
	}
	return links
}

func TestLinksAndAnchorsAreFound(t *testing.T) {
	const page = "## The `Healthy` condition, again\n```sh\n# [not](this.md)\n```\n[a](../b.md#c) [d](#e) [f](https://example.com)"
	assert.Equal(t, []string{"the-healthy-condition-again"}, anchorsOf(page))
	assert.Equal(t, []string{"b.md#c", "docs/a.md#e"}, linksIn("docs/a.md", page))
	assert.Equal(t, []string{"docs/b.md#c"}, linksIn("a.tpl", "runbook_url: https://github.com/quintet-dev/quintet/blob/main/docs/b.md#c"))
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	root := os.DirFS(testenv.Path(t))
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "charts/*/*.yaml", "charts/*/templates/*"} {
		names, err := fs.Glob(root, pattern)
		require.NoError(t, err)
		require.NotEmpty(t, names, pattern)
		for _, name := range names {
			for _, link := range linksIn(name, read(t, testenv.Path(t, name))) {
				target, anchor, _ := strings.Cut(link, "#")
				if _, err := fs.Stat(root, target); assert.NoError(t, err, "in %s", name) && anchor != "" {
					assert.Contains(t, anchorsOf(read(t, testenv.Path(t, target))), anchor, "%s links to %s", name, link)
				}
			}
		}
	}
}
