package source

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// maxShapes is how many different headers of a file another table is compared with.
const maxShapes = 100

// shape is the folded header of a matrix, and what its IDs start with.
type shape struct {
	header []string
	id     int
	stem   string
}

// checkOthers reports a table that is a matrix but for a slip in its header,
// which would take all of its rows out of the count.
func checkOthers(doc *table.Document, name string, named registry.Columns, read []trace.Requirement, diags *trace.Diagnostics) {
	if len(doc.Others) == 0 {
		return
	}
	shapes, declared := shapesOf(doc.Tables, named), idSet(read)
	for _, other := range doc.Others {
		id, text := columnsOf(other.Header, named)
		header := foldAll(other.Header)
		// A table of the same shape as a matrix beside it is meant to be one.
		alike, headless := false, false
		for _, s := range shapes {
			if len(s.header) == len(header) {
				alike = alike || (len(header) > 2 && differing(s.header, header) == 1)
				// One that is headed by a declared ID only elaborates it.
				first := other.Header[s.id]
				headless = headless || (s.stem != "" && stemOf(first) == s.stem && stems(other.Header) == 1 && !declared[plainID(first)])
			}
		}
		const remedy = "%sthis table is not read, since it lacks an ID or a Requirement column; mend its header"
		switch {
		case headless:
			diags.Errorf("not-a-matrix", name, other.Line, "%sthis table is not read, since it starts with a requirement; repeat the header above it", other.Where())
		case (id >= 0 && slices.ContainsFunc(header, nearText)) || ((id >= 0 || text >= 0) && alike):
			diags.Errorf("not-a-matrix", name, other.Line, remedy, other.Where())
		case id < 0 && table.Column(other.Header, textHeaders[0]) >= 0:
			diags.Warnf("not-a-matrix", name, other.Line, remedy+" if it declares requirements", other.Where())
		}
	}
}

func shapesOf(tables []*table.Table, named registry.Columns) (shapes []shape) {
	for _, t := range tables {
		s := shape{header: foldAll(t.Header)}
		if s.id, _ = columnsOf(t.Header, named); len(t.Rows) > 0 {
			s.stem = stemOf(t.Rows[0].Cells[s.id])
		}
		if len(shapes) < maxShapes && !slices.ContainsFunc(shapes, func(have shape) bool { return have.stem == s.stem && slices.Equal(have.header, s.header) }) {
			shapes = append(shapes, s)
		}
	}
	return shapes
}

// stemOf returns what stands before the first dash or dot of a numbered ID, or "".
func stemOf(cell string) string {
	id := plainID(cell)
	if i := strings.IndexAny(id, "-."); i > 0 && validID(id) && strings.ContainsFunc(id, unicode.IsDigit) {
		return id[:i]
	}
	return ""
}

// stems counts the cells that hold an ID. A header with several is a cross table's.
func stems(cells []string) int {
	return len(slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return stemOf(cell) == "" }))
}

func nearText(cell string) bool {
	return slices.ContainsFunc(textHeaders[:3], func(want string) bool {
		return len(cell) < 2*len(want) && levenshtein.ComputeDistance(cell, trace.Fold(want)) <= len(want)/4
	})
}

func foldAll(cells []string) []string {
	folded := make([]string, len(cells))
	for i, cell := range cells {
		folded[i] = trace.Fold(cell)
	}
	return folded
}

func differing(a, b []string) (n int) {
	for i := range a {
		if a[i] != b[i] {
			n++
		}
	}
	return n
}
