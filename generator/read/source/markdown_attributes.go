package source

import (
	"slices"
	"sort"
	"strings"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// A requirement's attributes may stand in a table under its heading: a name and a value in
// each row, or the names over one row of values. The table stays in the statement. Its
// Status is no label, since a table may as well give that of an order or a response.

// straysBetween returns the rows of no matrix from one line up to another.
func (r *markdownReader) straysBetween(from, to int) []table.Stray {
	rows := r.doc.Strays
	before := func(line int) int { return sort.Search(len(rows), func(i int) bool { return rows[i].Line >= line }) }
	return rows[before(from):before(to)]
}

// readAttributes reads the fields and the Evidence Type in the rows of some tables.
func (s *story) readAttributes(rows []table.Stray) {
	for len(rows) > 0 {
		end := 1
		for end < len(rows) && !rows[end].Ruled {
			end++
		}
		s.readAttributeTable(rows[:end])
		rows = rows[end:]
	}
}

func (s *story) readAttributeTable(rows []table.Stray) {
	header := rows[0].Cells
	// A header with an ID in it is a row like the others.
	if !slices.ContainsFunc(header, hasDigit) {
		rows = rows[1:]
		if len(rows) == 1 {
			for i, name := range header {
				s.readAttribute(name, rows[0].Cell(i))
			}
		}
	}
	for _, row := range rows {
		if len(header) == 2 {
			s.readAttribute(row.Cell(0), row.Cell(1))
		}
	}
}

// readLaterAttributes reads all but the first of a line such as "Priority: High | Parent: SYS-1".
func (s *story) readLaterAttributes(line string) {
	for _, separator := range []string{" | ", " · "} {
		first, rest, found := strings.Cut(line, separator)
		if !found || !strings.Contains(first, ":") {
			continue
		}
		for part := range strings.SplitSeq(rest, separator) {
			name, value, _ := strings.Cut(part, ":")
			s.readAttribute(strings.Trim(name, "*_ "), strings.Trim(value, "*_ "))
		}
	}
}

func (s *story) readAttribute(name, value string) {
	name = strings.TrimRight(table.Plain(name), ": ")
	value = lineBreakTag.ReplaceAllString(value, "\n")
	_, _, use := s.fields.split(name + ":")
	switch {
	case value == "":
	case use == parentsField && !isIDList(value) && !opensWithID(value):
	case use != noField || evidenceTypeName.MatchString(trace.Fold(name)):
		s.add(name, "\n", value)
	}
}
