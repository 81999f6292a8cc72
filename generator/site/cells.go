package site

import (
	"html"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/markdown"
)

// cells renders the cells of one matrix for one page.
type cells struct {
	resolve markdown.Resolver
	// plain is set for a spreadsheet, whose cells are not Markdown.
	plain bool
	// known holds the short cells, which repeat from row to row.
	known map[string]string
}

func (s *Site) cellsOf(pagePath string, m *project.Matrix) *cells {
	return &cells{s.requirementLinks(pagePath, m), m != nil && !isMarkdown(m.Name), map[string]string{}}
}

func (c *cells) html(cell string) string {
	if c.plain {
		return html.EscapeString(cell)
	}
	return markdown.Cell(cell, c.resolve)
}

func (c *cells) repeated(cell string) string {
	rendered, ok := c.known[cell]
	if !ok {
		rendered = c.html(cell)
		c.known[cell] = rendered
	}
	return rendered
}

// fullText renders a requirement's FullText.
func (c *cells) fullText(r *trace.Requirement) string {
	if !slices.ContainsFunc(r.Columns, func(column trace.Column) bool { return column.InStatement }) {
		return c.html(r.Text)
	}
	// Each part is rendered by itself, and FullText then puts them in order.
	rendered := trace.Requirement{Text: c.part(r.Text)}
	for _, column := range r.Columns {
		if column.InStatement {
			column.Name = html.EscapeString(column.Name)
			column.Value = c.part(column.Value)
			rendered.Columns = append(rendered.Columns, column)
		}
	}
	return `<div class="statement">` + rendered.FullText() + "</div>"
}

// part renders one part of a statement. One line is read as a cell, in which
// "> 5 ml" is no quote.
func (c *cells) part(text string) string {
	switch {
	case text == "":
		return ""
	case !strings.Contains(text, "\n"):
		return "<p>" + c.html(text) + "</p>"
	case c.plain:
		return `<p class="lines">` + c.html(text) + "</p>"
	default:
		return markdown.Blocks(text, c.resolve)
	}
}

// steps renders a story's given, when and then.
func (c *cells) steps(r *trace.Requirement) (steps []columnView) {
	for _, column := range r.Columns {
		if step := column.Step(); step != "" {
			steps = append(steps, columnView{step, c.repeated(column.Value)})
		}
	}
	return steps
}
