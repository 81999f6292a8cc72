// Package draft writes a first requirement for each group of tests that prove nothing.
// A draft only says what its tests are called, so package trace lets none be verified.
package draft

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
)

// TestsColumn is the header of the column that links a draft to its tests.
const TestsColumn = "Tests"

// Row is a drafted requirement.
type Row struct {
	ID, Text string
	// Tests is the cell that names its tests.
	Tests string
}

// Rows drafts requirements for the results of a project's given reports. Their IDs start with its name.
func Rows(p *project.Project, name string) []Row {
	var all, untraced []*trace.Test
	for _, t := range p.Tests {
		if t.NotRun || t.Review() != nil || t.Manual() != nil {
			continue
		}
		all = append(all, t)
		if !t.Outside && !p.IsStored(t) && len(p.Proves(t)) == 0 {
			untraced = append(untraced, t)
		}
	}
	groups := groupsOf(p, untraced)
	ids := freeIDs(p, name, len(groups))
	cells := cellsOf(groups, all)
	rows := make([]Row, len(groups))
	for i, g := range groups {
		rows[i] = Row{ID: ids[i], Text: g.text(), Tests: cells[i]}
	}
	return rows
}

// freeIDs returns IDs of a family that nothing in the project declares, and no test names.
func freeIDs(p *project.Project, name string, count int) []string {
	const longest = 12
	isNoLetter := func(c rune) bool { return c < 'A' || c > 'Z' }
	prefix := cmp.Or(strings.FieldsFunc(strings.ToUpper(name), isNoLetter)...)
	if len(prefix) < 2 || len(prefix) > longest {
		prefix = "APP"
	}
	for ; ; prefix += "-DRAFT" {
		family := trace.Declare([]string{prefix + "-1"})
		isNamed := func(t *trace.Test) bool {
			return slices.ContainsFunc(family.Named(t), func(id string) bool {
				return strings.EqualFold(trace.FamilyOf(id), trace.FamilyOf(prefix+"-1"))
			})
		}
		isDeclared := func(r *trace.Requirement) bool { return trace.FamilyOf(r.BareID()) == trace.FamilyOf(prefix+"-1") }
		if !slices.ContainsFunc(p.Tests, isNamed) && !slices.ContainsFunc(p.Requirements, isDeclared) {
			break
		}
	}
	ids := make([]string, count)
	for i := range ids {
		ids[i] = prefix + "-" + strconv.Itoa(i+1)
	}
	return ids
}

const heading = `# Requirements

These rows were drafted from the names of tests, so they say what is tested, not what is required.
Rewrite each text as what the product must do, check that the tests of its row would fail otherwise,
and clear its Status. A row is partial at best until its text is rewritten: Drafted is a digest of
the first text. Delete the rows that are no requirement.

`

// Matrix writes drafts as a Markdown file.
func Matrix(rows []Row) []byte {
	var out bytes.Buffer
	out.WriteString(heading)
	fmt.Fprintf(&out, "| ID | Requirement | Status | %s | %s |\n|---|---|---|---|---|\n", TestsColumn, trace.DraftedColumn)
	for _, r := range rows {
		fmt.Fprintf(&out, "| %s | %s | draft | %s | %s |\n", r.ID, r.Text, r.Tests, trace.DraftDigest(r.Text))
	}
	return out.Bytes()
}
