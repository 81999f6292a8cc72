package plan

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/sourcegraph/go-diff/diff"

	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// byRows selects the tests of the rows that changed in a matrix, or of all its
// rows where it cannot tell which did.
func (s *selection) byRows(c *change, file string) {
	ids, known := s.changedRows(c, file)
	if !known {
		for _, n := range s.rows[file] {
			s.pickBehaviour(n, "its matrix "+file+" changed", "whose matrix changed")
		}
		return
	}
	if len(ids) == 0 {
		s.skip("path", file, "no row of this matrix changed")
	}
	var gone []string
	for _, id := range ids {
		if n, ok := s.behaviours[id]; ok {
			s.pickBehaviour(n, "its row changed in "+file, "whose row changed")
		} else {
			gone = append(gone, id)
		}
	}
	if gone == nil {
		return
	}
	declared := trace.Declare(gone)
	for i := range s.tests {
		for _, id := range declared.Named(s.tests[i].Test) {
			if _, ok := declared.Index(id); ok {
				s.pick(i, []string{"it names " + id + ", whose row was added or removed"})
			}
		}
	}
}

func (s *selection) changedRows(c *change, file string) (ids []string, known bool) {
	if c.whole[file] {
		return nil, false
	}
	disk := os.DirFS(c.root)
	if c.since[file] {
		base, err := c.base()
		if err != nil {
			return nil, false
		}
		if ids, known = s.compareRows(file, base, disk); !known {
			return nil, false
		}
	}
	if hunks, inDiff := c.hunks[file]; inDiff {
		text, err := textfile.Read(disk, file)
		if err != nil || len(hunks) == 0 {
			return nil, false
		}
		versions := otherSides(string(text), hunks)
		if versions == nil {
			more, named := s.rowsNamed(file, hunks)
			ids, known = append(ids, more...), named
		}
		for _, version := range versions {
			var more []string
			if more, known = s.compareRows(file, fstest.MapFS{file: {Data: []byte(version)}}, disk); !known {
				return nil, false
			}
			ids = append(ids, more...)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), known
}

// compareRows lists the rows in which two versions of a matrix differ.
func (s *selection) compareRows(file string, a, b fs.FS) (ids []string, known bool) {
	reg := s.catalog.Registry
	columns := reg.Columns
	if modules := s.catalog.Requirements[s.rows[file][0]].Modules; len(modules) > 0 && reg.Module(modules[0]) != nil {
		columns = reg.ColumnsOf(reg.Module(modules[0]))
	}
	var versions [2]map[string]trace.Requirement
	for i, fsys := range []fs.FS{a, b} {
		var rows []trace.Requirement
		var diags trace.Diagnostics
		if path.Ext(file) != ".json" {
			rows, diags = source.Read(fsys, file, columns)
		} else if extract, found := source.ReadExtract(fsys, file); extract != nil {
			rows, diags = extract.Requirements(file, columns), found
		}
		if diags.Err() != nil || len(rows) == 0 {
			return nil, false
		}
		versions[i] = make(map[string]trace.Requirement, len(rows))
		for _, r := range rows {
			versions[i][r.ID] = r
		}
	}
	for i, version := range versions {
		for id, r := range version {
			if o, ok := versions[1-i][id]; !ok || !trace.SameText(r.Text, o.Text) || !slices.Equal(r.Columns, o.Columns) {
				ids = append(ids, id)
			}
		}
	}
	return ids, true
}

// otherSides returns the version of a text on the other side of a diff, which may
// have been applied to it or not. A diff can fit both ways, or neither.
func otherSides(text string, hunks []*diff.Hunk) (versions []string) {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for _, marks := range []string{"+-", "-+"} {
		if version, ok := apply(lines, hunks, marks[0], marks[1]); ok {
			versions = append(versions, version)
		}
	}
	return versions
}

// apply replaces the lines of one side of each hunk, which must stand where the
// hunk says, with those of the other.
func apply(lines []string, hunks []*diff.Hunk, from, to byte) (string, bool) {
	var out []string
	done := 0
	for _, h := range hunks {
		have, at := side(h, from), int(h.OrigStartLine)-1
		if from == '+' {
			at = int(h.NewStartLine) - 1
		}
		if len(have) == 0 || at < done || at+len(have) > len(lines) || !slices.Equal(lines[at:at+len(have)], have) {
			return "", false
		}
		out, done = append(append(out, lines[done:at]...), side(h, to)...), at+len(have)
	}
	return strings.Join(append(out, lines[done:]...), "\n"), true
}

// side lists the lines of a hunk that have the mark, with those of its context.
func side(h *diff.Hunk, mark byte) []string {
	var lines []string
	for line := range strings.Lines(string(h.Body)) {
		if line == "\n" {
			lines = append(lines, "")
		} else if line[0] == mark || line[0] == ' ' {
			lines = append(lines, strings.TrimSuffix(line[1:], "\n"))
		}
	}
	return lines
}

// rowsNamed reads a diff that fits neither side of the file. It knows the rows
// only if each changed line is a whole one.
func (s *selection) rowsNamed(file string, hunks []*diff.Hunk) (ids []string, known bool) {
	for _, h := range hunks {
		for line := range strings.Lines(string(h.Body)) {
			if line[0] != '+' && line[0] != '-' {
				continue
			}
			cells := strings.FieldsFunc(line[1:], func(r rune) bool { return strings.ContainsRune("|,;\t", r) })
			before := len(ids)
			for _, cell := range cells {
				if n, ok := s.behaviours[strings.Trim(cell, " \n*`\"")]; ok && s.catalog.Requirements[n].File == file {
					ids = append(ids, s.catalog.Requirements[n].ID)
				}
			}
			if len(ids) == before {
				return nil, false
			}
		}
	}
	return ids, true
}
