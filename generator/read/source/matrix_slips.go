package source

import (
	"slices"
	"sort"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// maxShapes is how many different headers of a file another table is compared with.
const maxShapes = 100

// shape is how a table of requirements looks.
type shape struct {
	// header is folded, and id is the place of the ID in it.
	header []string
	id     int
	// stem is that of its first ID.
	stem string
}

// checkOtherTables reports a table that is a matrix but for a slip in its header,
// which would take all of its rows out of the count.
func (c *collector) checkOtherTables(doc *table.Document) {
	if len(doc.Others) == 0 {
		return
	}
	const lacksColumn = "%sthis table is not read, since it lacks an ID or a Requirement column; mend its header"
	shapes := c.shapesOf(doc.Tables)
	declared := idSet(c.requirements)
	for _, other := range doc.Others {
		if len(doc.Tables) == 0 && citesRequirement(doc, other, declared) {
			continue
		}
		id, text := columnsOf(other.Header, c.named)
		header := foldAll(other.Header)
		isHeadless := slices.ContainsFunc(shapes, func(s shape) bool { return s.isNewRow(other.Header, declared) })
		isAlike := slices.ContainsFunc(shapes, func(s shape) bool { return s.differsInOneName(header) })
		switch {
		case isHeadless:
			c.diags.Errorf("not-a-matrix", c.name, other.Line,
				"%sthis table is not read, since it starts with a requirement; repeat the header above it",
				other.Where)
		case id >= 0 && slices.ContainsFunc(header, isNearTextHeader), isAlike && (id >= 0 || text >= 0):
			c.diags.Errorf("not-a-matrix", c.name, other.Line, lacksColumn+", which has %s",
				other.Where, listed(other.Header))
		case id < 0 && table.Column(other.Header, "Requirement") >= 0:
			c.diags.Warnf("not-a-matrix", c.name, other.Line, lacksColumn+" if it declares requirements", other.Where)
		}
	}
}

// citesRequirement reports whether a table's first row opens with a declared ID, as in a list of tests.
func citesRequirement(doc *table.Document, t *table.Table, declared map[string]bool) bool {
	i := sort.Search(len(doc.Strays), func(i int) bool { return doc.Strays[i].Line > t.Line })
	if i == len(doc.Strays) {
		return false
	}
	id, _ := knownOpening(firstWithLetter(doc.Strays[i].Cells), func(id string) bool { return declared[id] })
	return id != ""
}

// shapesOf returns the different shapes of the tables.
func (c *collector) shapesOf(tables []*table.Table) (shapes []shape) {
	for _, t := range tables {
		s := shape{header: foldAll(t.Header)}
		s.id, _ = columnsOf(t.Header, c.named)
		if len(t.Rows) > 0 {
			s.stem = stemOf(t.Rows[0].Cells[s.id])
		}
		isSame := func(other shape) bool { return other.stem == s.stem && slices.Equal(other.header, s.header) }
		if len(shapes) < maxShapes && !slices.ContainsFunc(shapes, isSame) {
			shapes = append(shapes, s)
		}
	}
	return shapes
}

// isNewRow reports whether the header of another table is really a row of this shape.
// One with a declared ID only elaborates it, and one with several IDs heads a cross table.
func (s shape) isNewRow(cells []string, declared map[string]bool) bool {
	if len(cells) != len(s.header) || s.stem == "" || stemOf(cells[s.id]) != s.stem {
		return false
	}
	ids := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return stemOf(cell) == "" })
	return len(ids) == 1 && !declared[plainID(cells[s.id])]
}

// differsInOneName reports whether a folded header of three names or more is nearly the shape's.
func (s shape) differsInOneName(header []string) bool {
	if len(header) != len(s.header) || len(header) < 3 {
		return false
	}
	differences := 0
	for i := range header {
		if header[i] != s.header[i] {
			differences++
		}
	}
	return differences == 1
}

// stemOf returns what stands before the first dash or dot of a numbered ID, or "".
func stemOf(cell string) string {
	id := plainID(cell)
	end := strings.IndexAny(id, "-.")
	if end > 0 && validID(id) && hasDigit(id) {
		return id[:end]
	}
	return ""
}

// isNearTextHeader reports whether a folded name is a usual header of the text, or a typo of one.
func isNearTextHeader(name string) bool {
	return slices.ContainsFunc([]string{"requirement", "text", "description"}, func(want string) bool {
		return len(name) < 2*len(want) && levenshtein.ComputeDistance(name, want) <= len(want)/4
	})
}

func foldAll(cells []string) []string {
	folded := make([]string, len(cells))
	for i, cell := range cells {
		folded[i] = trace.Fold(cell)
	}
	return folded
}
