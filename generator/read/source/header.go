package source

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// IDHeaders are the usual names of an ID column, in order of preference.
var IDHeaders = []string{"ID", "Req ID", "Requirement ID", "Key", "UID", "Issue key"}

// textHeaders are the usual names of the text column, in order of preference. A
// new one goes last: accepted texts of format 1 hold the column that this picks.
var textHeaders = []string{
	"Requirement", "Text", "Description", "Summary", "Title", "Story",
	"Requirements", "Requirement Text", "Requirement Description", statementColumn,
}

// columnsOf returns the places of the ID and the text in a header, or -1. A name
// from the registry comes before the usual ones.
func columnsOf(names []string, named registry.Reading) (id, text int) {
	id = table.Column(names, append([]string{named.ID}, IDHeaders...)...)
	if named.ID != "" && slices.Contains(names, named.ID) {
		id = slices.Index(names, named.ID) // a name such as "#" has no letters to compare
	}
	others := slices.Clone(names)
	if id >= 0 {
		others[id] = ""
	}
	return id, table.Column(others, append([]string{named.Text}, textHeaders...)...)
}

// header is what the names of a declaration's fields mean.
type header struct {
	// written are the names as the source has them, and shown as a requirement's columns do.
	written, shown []string
	// id and text are places among the names, or -1.
	id, text int
}

func headerOf(names []string, named registry.Reading) header {
	h := header{written: slices.Clone(names)}
	h.id, h.text = columnsOf(names, named)
	for i, name := range names {
		shown := cmp.Or(table.Plain(name), "Column")
		if name == "" || slices.Contains(h.shown, shown) {
			shown += " " + strconv.Itoa(i+1)
		}
		h.shown = append(h.shown, shown)
	}
	return h
}

// requirement sorts the values under the header into an ID, a text and columns.
func (h *header) requirement(values []string) trace.Requirement {
	columns := 0
	for i, value := range values {
		if value != "" && i != h.id && i != h.text {
			columns++
		}
	}
	r := trace.Requirement{Columns: make([]trace.Column, 0, columns)}
	for i, value := range values {
		switch {
		case i == h.id:
			r.ID = plainID(value)
		case i == h.text:
			r.Text = value
		case value != "":
			r.Columns = append(r.Columns, trace.Column{Name: h.shown[i], Value: value})
		}
	}
	return r
}
