package source

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// Extract is a copy of a matrix that a project keeps, for when the matrix
// itself is out of reach.
type Extract struct {
	Module string `json:"module"`
	Matrix string `json:"matrix"`
	// Texts and Columns are keyed by ID. An extract need not have Columns.
	Texts   textfile.Pairs[string]                 `json:"requirements"`
	Columns textfile.Pairs[textfile.Pairs[string]] `json:"columns,omitzero"`
}

// NewExtract returns a module's extract of a matrix's rows. It has Columns
// even where there are none, so that a column that is added later is a change.
func NewExtract(module, matrix string, rows []trace.Requirement) *Extract {
	e := &Extract{Module: module, Matrix: matrix, Columns: textfile.Pairs[textfile.Pairs[string]]{}}
	for _, r := range rows {
		e.Texts = append(e.Texts, textfile.Pair[string]{Key: r.BareID(), Value: r.Text})
		var cells textfile.Pairs[string]
		for _, c := range r.Columns {
			// A header may stand twice in a matrix, and a key only once in JSON.
			name := c.Name
			for slices.ContainsFunc(cells, func(cell textfile.Pair[string]) bool { return cell.Key == name }) {
				name += " "
			}
			cells = append(cells, textfile.Pair[string]{Key: name, Value: c.Value})
		}
		if cells != nil {
			e.Columns = append(e.Columns, textfile.Pair[textfile.Pairs[string]]{Key: r.BareID(), Value: cells})
		}
	}
	return e
}

// ReadExtract reads an extract. It is nil if the diagnostics hold an error.
func ReadExtract(fsys fs.FS, name string) (*Extract, trace.Diagnostics) {
	const remedy = "restore it from git, or write it again with `provedby requirements`"
	var diags trace.Diagnostics
	var e Extract
	err := textfile.ReadJSON(fsys, name, &e)
	if err != nil {
		diags.Errorf("extract", name, textfile.LineOf(err), "%v; %s", err, remedy)
	} else if len(e.Texts) == 0 {
		diags.Errorf("empty-matrix", name, 1, "this extract has no requirements; %s", remedy)
	}
	for _, text := range e.Texts {
		if !validID(text.Key) {
			diags.Errorf("bad-id", name, 0, "%.120q cannot be an ID; %s", text.Key, remedy)
		}
	}
	if len(diags) > 0 {
		return nil, diags
	}
	return &e, nil
}

// IsExtract reports whether a file is an extract, and so no source of its own.
func IsExtract(fsys fs.FS, name string) bool {
	var e Extract
	err := textfile.ReadJSON(fsys, name, &e)
	return err == nil && len(e.Texts) > 0
}

// Requirements returns what the extract in the named file declares.
func (e *Extract) Requirements(file string, named registry.Reading) []trace.Requirement {
	columns := make(map[string]textfile.Pairs[string], len(e.Columns))
	for _, row := range e.Columns {
		columns[row.Key] = row.Value
	}
	requirements := make([]trace.Requirement, len(e.Texts))
	for i, text := range e.Texts {
		r := trace.Requirement{ID: text.Key, Text: text.Value, File: file}
		for _, cell := range columns[r.ID] {
			r.Columns = append(r.Columns, trace.Column{Name: strings.TrimSpace(cell.Key), Value: cell.Value})
		}
		requirements[i] = r
	}
	applyRoles(requirements, named)
	return requirements
}
