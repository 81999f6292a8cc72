package source

import (
	"io/fs"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

// readMarkdown reads the rows of a file's tables, and then its stories: the
// requirements that are written as headings.
func readMarkdown(fsys fs.FS, name string, named registry.Reading) (File, trace.Diagnostics) {
	c := newCollector(name, named)
	doc := c.addTables(fsys)
	if doc == nil {
		return File{}, c.diags
	}
	return c.finishMatrix(doc, c.addHeadings(doc))
}
