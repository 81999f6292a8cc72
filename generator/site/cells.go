package site

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/markdown"
)

// cells renders the cells of one file for one page.
type cells struct {
	resolve markdown.Resolver
	// plain is set for a spreadsheet, whose cells are not Markdown.
	plain bool
	// known holds the cells that repeated has rendered.
	known map[string]string
}

func (c *cells) html(cell string) string {
	if c.plain {
		return html.EscapeString(cell)
	}
	return markdown.Cell(cell, c.resolve)
}

// repeated is html for a cell that many rows are likely to have.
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
	title := titleOf(r)
	render := func(text string) string {
		if text != "" && text == title {
			return "<p><strong>" + c.html(text) + "</strong></p>"
		}
		return c.part(text)
	}
	rendered := trace.Requirement{Text: render(r.Text)}
	for _, column := range r.Columns {
		if column.InStatement {
			column.Name = html.EscapeString(column.Name)
			column.Value = render(column.Value)
			rendered.Columns = append(rendered.Columns, column)
		}
	}
	return `<div class="statement">` + rendered.FullText() + "</div>"
}

// titleOf returns the line that heads a statement of several parts, or "". A heading
// is the Text of its requirement, and what stands under it is the column Statement.
func titleOf(r *trace.Requirement) string {
	title := r.Column("Title")
	if title == "" && r.Column("Statement") != "" {
		title = r.Text
	}
	if len(title) > maxHeadline || strings.Contains(title, "\n") || title == r.FullText() {
		return ""
	}
	return title
}

// wrappedLine matches a long line that ends in the middle of a sentence, and the start of the next.
var wrappedLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([^\n]{49}[\pL,])\n[ \t]*(\p{Ll}[\pL ])`)
})

// part renders one part of a statement. One line is read as a cell, in which
// "> 5 ml" is no quote.
func (c *cells) part(text string) string {
	switch {
	case text == "":
		return ""
	case !strings.Contains(text, "\n"):
		return "<p>" + c.html(text) + "</p>"
	case c.plain:
		return `<p class="lines">` + c.html(wrappedLine().ReplaceAllString(text, "$1 $2")) + "</p>"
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

// maxBrief is the longest line of other columns that is shown unfolded.
const maxBrief = 100

// others returns the columns that a row does not show elsewhere: as one line if
// that is short and has no markup, and otherwise as a list.
func (c *cells) others(r *trace.Requirement) (brief string, list []columnView) {
	// Most rows need no list, so this one stays on the stack and is copied only if they do.
	columns := make([]columnView, 0, 8)
	line := make([]byte, 0, maxBrief)
	isBrief := true
	for _, column := range r.Columns {
		isStatus := column.Value == r.Status && strings.EqualFold(column.Name, "Status")
		if column.InStatement || column.Step() != "" || isStatus || isLinkedParents(r, column) {
			continue
		}
		rendered := c.repeated(column.Value)
		columns = append(columns, columnView{column.Name, rendered})
		if !isBrief {
			continue
		}
		if len(line) > 0 {
			line = append(line, " · "...)
		}
		line = append(line, column.Name...)
		line = append(line, ": "...)
		line = append(line, column.Value...)
		isBrief = rendered == column.Value && len(line) <= maxBrief
	}
	if isBrief {
		return string(line), nil
	}
	return "", slices.Clone(columns)
}
