package repo

import (
	"bytes"
	"context"
	"html/template"
	"regexp"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"golang.org/x/sync/semaphore"

	"github.com/quintet-dev/quintet/services/helmapp/internal/archive"
)

// A README past one of these limits is shown as plain text. Markdown's cost grows with the square of a line's
// length, a table gets as many cells in each row as its header has, and each use of a reference repeats its address.
const (
	maxReadmeBytes = 512 << 10
	maxLineBytes   = 8 << 10
	maxTableCells  = 200_000
	maxLinkBytes   = 1 << 20
)

// readmes turns Markdown into HTML that holds nothing active, and remembers the result.
type readmes struct {
	markdown  goldmark.Markdown
	sanitizer *bluemonday.Policy
	recent    *archive.Cache
	// busy lets one README be parsed at a time, which bounds the memory.
	busy *semaphore.Weighted
}

func newReadmes(recent *archive.Cache) *readmes {
	sanitizer := bluemonday.NewPolicy()
	sanitizer.AllowElements("p", "br", "hr", "blockquote", "pre", "code", "kbd", "em", "i", "strong", "b", "del", "sub", "sup",
		"ul", "ol", "li", "dl", "dt", "dd", "table", "thead", "tbody", "tr", "th", "td", "details", "summary", "h3", "h4", "h5",
		"h6")
	sanitizer.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	// The page's own ids start with an underscore.
	sanitizer.AllowAttrs("id").Matching(regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)).OnElements("h3", "h4", "h5", "h6")
	// Other relative links are to files of the chart's source, which the store does not have.
	sanitizer.AllowAttrs("href").Matching(regexp.MustCompile(`^(https?://|mailto:|#)`)).OnElements("a")
	sanitizer.AllowStandardURLs()
	return &readmes{
		markdown: goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.Linkify),
			goldmark.WithParserOptions(parser.WithAutoHeadingID()), goldmark.WithRendererOptions(html.WithUnsafe())),
		sanitizer: sanitizer, recent: recent, busy: semaphore.NewWeighted(1),
	}
}

func (r *readmes) render(ctx context.Context, source []byte) (template.HTML, error) {
	if !cheapToParse(source) {
		return plainText(source), nil
	}
	key := "readme/" + archive.Digest(source)
	if safe, known := r.recent.Get(key); known {
		return template.HTML(safe), nil
	}
	if err := r.busy.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer r.busy.Release(1)
	document := r.markdown.Parser().Parse(text.NewReader(source))
	if fitIntoPage(document) > maxLinkBytes {
		return plainText(source), nil
	}
	var raw bytes.Buffer
	if err := r.markdown.Renderer().Render(&raw, source, document); err != nil {
		return "", err
	}
	safe := r.sanitizer.SanitizeBytes(raw.Bytes())
	r.recent.Add(key, safe)
	return template.HTML(safe), nil
}

func plainText(source []byte) template.HTML {
	return template.HTML(`<pre tabindex="0">` + template.HTMLEscapeString(string(source)) + "</pre>")
}

func cheapToParse(source []byte) bool {
	cells, columns := 0, 0
	for line := range bytes.Lines(source) {
		if len(bytes.TrimSpace(line)) == 0 {
			columns = 0
		}
		columns = max(columns, bytes.Count(line, []byte("|")))
		cells += columns
		if len(line) > maxLineBytes || cells > maxTableCells {
			return false
		}
	}
	return len(source) <= maxReadmeBytes
}

// fitIntoPage puts the headings below the page's own, and replaces each image by its description.
// It returns the size of all links' addresses and titles.
func fitIntoPage(node ast.Node) (linkBytes int) {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		switch typed := child.(type) {
		case *ast.Heading:
			typed.Level = min(typed.Level+2, 6)
		case *ast.Link:
			linkBytes += len(typed.Destination) + len(typed.Title)
		case *ast.Image:
			description := ast.NewEmphasis(1)
			for typed.HasChildren() {
				description.AppendChild(description, typed.FirstChild())
			}
			node.ReplaceChild(node, child, description)
			child = description
		}
		linkBytes += fitIntoPage(child)
	}
	return linkBytes
}
