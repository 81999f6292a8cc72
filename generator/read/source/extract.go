package source

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// extractVersion is that of the extracts that are written. Version 1 has no number.
const extractVersion = 2

// Extract is a copy of a matrix that a project keeps, for when the matrix
// itself is out of reach. Its IDs are as the source writes them, with no scope.
type Extract struct {
	Module string `json:"module,omitempty"`
	// Component stands for Module in the extracts of some other programs.
	Component string `json:"component,omitempty"`
	Matrix    string `json:"matrix"`
	Version   int    `json:"version,omitzero"`
	// Matches are what `each` matched for the module.
	Matches []string `json:"matches,omitempty"`
	// Texts and Columns are keyed by ID. An extract of version 1 need not have Columns.
	Texts   textfile.Pairs[string]                 `json:"requirements"`
	Columns textfile.Pairs[textfile.Pairs[string]] `json:"columns,omitzero"`
	// Sections has the headings above each requirement that opens a section. Those that follow are in it too.
	Sections textfile.Pairs[[]string] `json:"sections,omitzero"`
	// Places has where each is declared, as file:line from the folder of the matrices.
	Places textfile.Pairs[string] `json:"places,omitzero"`
	// FormerSteps has those of the few requirements that have them, by ID.
	FormerSteps map[string]*string `json:"formerSteps,omitempty"`
	// Other holds the keys that another program has added.
	Other map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // an option of JSON v2
}

// HasWholeStatements is false for version 1, which lacks the text under a heading.
func (e *Extract) HasWholeStatements() bool { return e.Version > 1 }

// NewExtract returns a module's extract of a matrix's rows. nameOf gives a row's file
// as the registry would name it, or "". It has Columns even where there are none, so
// that a column that is added later is a change.
func NewExtract(module *registry.Module, rows []trace.Requirement, nameOf func(file string) string) *Extract {
	e := &Extract{
		Module: module.Name, Matrix: module.SourceName(), Version: extractVersion, Matches: module.Matches,
		Columns: textfile.Pairs[textfile.Pairs[string]]{}, FormerSteps: map[string]*string{},
	}
	var section []string
	for _, r := range rows {
		id := r.BareID()
		e.Texts = append(e.Texts, textfile.Pair[string]{Key: id, Value: r.Text})
		if cells := cellsOf(r.Columns); cells != nil {
			e.Columns = append(e.Columns, textfile.Pair[textfile.Pairs[string]]{Key: id, Value: cells})
		}
		if r.FormerSteps != nil {
			e.FormerSteps[id] = r.FormerSteps
		}
		if !slices.Equal(section, r.Section) {
			section = append([]string{}, r.Section...)
			e.Sections = append(e.Sections, textfile.Pair[[]string]{Key: id, Value: section})
		}
		if name := nameOf(r.File); name != "" {
			e.Places = append(e.Places, textfile.Pair[string]{Key: id, Value: name + ":" + strconv.Itoa(r.Line)})
		}
	}
	return e
}

func cellsOf(columns []trace.Column) (cells textfile.Pairs[string]) {
	for _, c := range columns {
		// A header may stand twice in a matrix, and a key only once in JSON.
		name := c.Name
		for slices.ContainsFunc(cells, func(cell textfile.Pair[string]) bool { return cell.Key == name }) {
			name += " "
		}
		cells = append(cells, textfile.Pair[string]{Key: name, Value: c.Value})
	}
	return cells
}

// ReadExtract reads an extract. It is nil if the diagnostics hold an error.
func ReadExtract(fsys fs.FS, name string) (*Extract, trace.Diagnostics) {
	const remedy = "restore it from git, or write it again with `provedby requirements`"
	var diags trace.Diagnostics
	var e Extract
	err := textfile.ReadJSON(fsys, name, &e)
	switch {
	case e.Version > extractVersion:
		diags.Errorf("extract", name, 1, "this extract is of version %d, which is newer than this provedby; upgrade it",
			e.Version)
	case err != nil:
		diags.Errorf("extract", name, textfile.LineOf(err), "%v; %s", err, remedy)
	case len(e.Texts) == 0:
		diags.Errorf(CodeEmpty, name, 1, "this extract has no requirements; %s", remedy)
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
	// One that git has left in a conflict is still to be written again.
	return (err == nil && len(e.Texts) > 0) || (err != nil && opensAsExtract(fsys, name))
}

func opensAsExtract(fsys fs.FS, name string) bool {
	data, _ := textfile.Bytes(fsys, name) // what cannot be read is none
	lines := strings.SplitN(string(data), "\n", 4)
	if len(lines) < 4 {
		return false
	}
	isNamed := strings.HasPrefix(lines[1], `  "module": `) || strings.HasPrefix(lines[1], `  "component": `)
	return isNamed && strings.HasPrefix(lines[2], `  "matrix": `)
}

// Requirements returns what the extract in the named file declares. Each is in the
// file that Places gives, as fileOf completes it, or else in the extract itself.
func (e *Extract) Requirements(file string, named registry.Reading, fileOf func(string) string) []trace.Requirement {
	columns := byKey(e.Columns)
	sections := byKey(e.Sections)
	places := byKey(e.Places)
	requirements := make([]trace.Requirement, len(e.Texts))
	var section []string
	for i, text := range e.Texts {
		if opened, opens := sections[text.Key]; opens {
			section = append([]string(nil), opened...)
		}
		r := trace.Requirement{ID: text.Key, Text: text.Value, File: file, Section: section}
		r.FormerSteps = e.FormerSteps[text.Key]
		for _, cell := range columns[r.ID] {
			r.Columns = append(r.Columns, trace.Column{Name: strings.TrimSpace(cell.Key), Value: cell.Value})
		}
		if colon := strings.LastIndexByte(places[r.ID], ':'); colon > 0 {
			r.File = fileOf(places[r.ID][:colon])
			r.Line, _ = strconv.Atoi(places[r.ID][colon+1:]) // a line that is no number is unknown
		}
		requirements[i] = r
	}
	applyRoles(requirements, named)
	for i := range requirements {
		r := &requirements[i]
		r.Narrow = !e.HasWholeStatements() && r.FullText() == r.Text
	}
	return requirements
}

func byKey[V any](pairs textfile.Pairs[V]) map[string]V {
	values := make(map[string]V, len(pairs))
	for _, pair := range pairs {
		values[pair.Key] = pair.Value
	}
	return values
}
