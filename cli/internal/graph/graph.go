// Package graph draws the order of an ApplicationGroup. An arrow leads from a release to one that waits for it.
package graph

import (
	"fmt"
	"path"
	"strings"

	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/services/appgroup/preview"
)

// Graph is a group's releases, wave by wave.
type Graph struct {
	Group string         `json:"group"`
	Nodes []preview.Node `json:"nodes"`
}

func name(node preview.Node) string { return path.Join(node.Application, node.Subchart) }

func chart(node preview.Node) string {
	text := strings.TrimSpace(node.Chart + " " + node.Version)
	if node.Subchart != "" {
		text = "subchart"
	}
	if node.Keep {
		text += ", kept"
	}
	return text
}

// positions returns each node's index by its ID, which unlike a name needs no quoting.
func (g Graph) positions() map[string]int {
	positions := map[string]int{}
	for i, node := range g.Nodes {
		positions[node.ID] = i
	}
	return positions
}

// Text draws each wave as a branch.
func (g Graph) Text(screen view.Screen) {
	positions := g.positions()
	var rows [][]any
	for i, node := range g.Nodes {
		first, last := i == 0 || g.Nodes[i-1].Wave != node.Wave, i == len(g.Nodes)-1 || g.Nodes[i+1].Wave != node.Wave
		step := ""
		if first {
			step = fmt.Sprint("step ", node.Wave)
		}
		branch := map[[2]bool]string{{true, true}: "──", {true, false}: "┬─", {false, false}: "├─", {false, true}: "└─"}[[2]bool{first, last}]
		var before []string
		for _, id := range node.After {
			before = append(before, name(g.Nodes[positions[id]]))
		}
		waits := ""
		if len(before) > 0 {
			waits = "← " + strings.Join(before, ", ")
		}
		rows = append(rows, []any{step, branch + " " + name(node), view.Faint.In(chart(node)), waits})
	}
	screen.Line(view.Bold, "ApplicationGroup %s", g.Group)
	screen.Table("  ", rows)
}

var mermaidEscapes = strings.NewReplacer("#", "#35;", `"`, "#quot;", "<", "#lt;", ">", "#gt;", "&", "#amp;", "`", "#96;")

// Mermaid writes a flowchart.
func (g Graph) Mermaid(screen view.Screen) {
	screen.Line(view.Plain, "flowchart LR")
	for i, node := range g.Nodes {
		screen.Line(view.Plain, `  n%d["%s<br/>%s"]`, i, mermaidEscapes.Replace(name(node)), mermaidEscapes.Replace(chart(node)))
	}
	g.edges(screen, "  n%d --> n%d")
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// DOT writes a graph for Graphviz.
func (g Graph) DOT(screen view.Screen) {
	screen.Line(view.Plain, `digraph "%s" {`, dotEscapes.Replace(g.Group))
	screen.Line(view.Plain, "  rankdir=LR; node [shape=box];")
	for i, node := range g.Nodes {
		screen.Line(view.Plain, `  n%d [label="%s\n%s"];`, i, dotEscapes.Replace(name(node)), dotEscapes.Replace(chart(node)))
	}
	g.edges(screen, "  n%d -> n%d;")
	screen.Line(view.Plain, "}")
}

func (g Graph) edges(screen view.Screen, format string) {
	positions := g.positions()
	for i, node := range g.Nodes {
		for _, id := range node.After {
			screen.Line(view.Plain, format, positions[id], i)
		}
	}
}
