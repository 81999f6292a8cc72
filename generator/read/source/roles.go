package source

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// statementColumn holds what stands under a requirement's heading.
const statementColumn = "Statement"

// CodeNoColumn is the code of the error for a column that the registry names and a matrix lacks.
const CodeNoColumn = "no-column"

// role is what a column means for a verdict. Only its name decides that, so that
// a table, a story and an extract agree.
type role struct {
	inStatement, status bool
	// bareType is for a column named only Type.
	evidenceType, bareType bool
}

// The patterns match folded names. A header that stands twice has a number after it.
var (
	// Jira exports a field as "Custom field (Acceptance Criteria)".
	statementName = regexp.MustCompile(`^(?:customfield)?(?:req|requirements?|user|story)?(?:` +
		foldedChoice(trace.StatementColumns) + `|acceptancecriterion)s?\d*$`)
	evidenceTypeName = regexp.MustCompile(`^(?:customfield)?(?:evidencetype|verificationmethod)s?\d*$`)
)

func foldedChoice(names []string) string { return strings.Join(foldAll(names), "|") }

func roleOf(name string, named registry.Columns) role {
	folded := trace.Fold(name)
	isNamed := slices.ContainsFunc(named.Statement, func(want string) bool { return isColumn(name, want) })
	isStep := trace.Column{Name: name}.Step() != "" // the statement has its steps anyway
	return role{
		inStatement:  !isStep && (isNamed || statementName.MatchString(folded)),
		status:       folded == "status",
		evidenceType: evidenceTypeName.MatchString(folded),
		bareType:     folded == "type",
	}
}

// isColumn reports whether a column is the one that the registry names, or a repeat of it.
func isColumn(name, want string) bool {
	folded := trace.Fold(want)
	if folded == "" {
		return name == want // a name such as "#" has no letters to compare
	}
	number, ok := strings.CutPrefix(trace.Fold(name), folded)
	return ok && strings.Trim(number, "0123456789") == ""
}

// applyRoles marks the columns of each requirement's statement, and fills in its
// Status and its EvidenceType.
func applyRoles(requirements []trace.Requirement, named registry.Columns) {
	roles := map[string]role{}
	for i := range requirements {
		r := &requirements[i]
		bare := ""
		for n := range r.Columns {
			c := &r.Columns[n]
			is, known := roles[c.Name]
			if !known {
				is = roleOf(c.Name, named)
				roles[c.Name] = is
			}
			c.InStatement = is.inStatement
			switch {
			case is.status:
				r.Status = cmp.Or(r.Status, table.Plain(c.Value))
			case is.evidenceType:
				r.EvidenceType = withKinds(r.EvidenceType, c.Value)
			case is.bareType:
				bare = withKinds(bare, c.Value)
			}
		}
		if r.EvidenceType == "" && bare != "" {
			r.EvidenceType = bare
			r.BareType = true
		}
	}
}

var lineBreakTag = regexp.MustCompile(`(?i)<(?:br|/li|/p|/div)\b[^>]*>`)

// withKinds adds a cell to an Evidence Type, with "\n" for each of its line breaks.
func withKinds(kinds, cell string) string {
	if strings.Contains(cell, "<") {
		cell = lineBreakTag.ReplaceAllString(cell, "\n")
	}
	cell = strings.TrimSpace(table.Plain(cell))
	if kinds == "" || cell == "" {
		return kinds + cell
	}
	return kinds + "\n" + cell
}

// checkStatementColumns reports each of `columns.statement` that the matrix lacks.
// A slip in its name would leave the real column out of the statement.
func checkStatementColumns(
	doc *table.Document, file string, named registry.Columns, read []trace.Requirement, diags *trace.Diagnostics,
) {
	for _, want := range named.Statement {
		inTable := slices.ContainsFunc(doc.Tables, func(t *table.Table) bool {
			return table.Column(t.Header, want) >= 0 || slices.Contains(t.Header, want)
		})
		if inTable || slices.ContainsFunc(read, func(r trace.Requirement) bool { return r.Column(want) != "" }) {
			continue
		}
		diags.Errorf(CodeNoColumn, file, 1, "`columns.statement` names %q, and this matrix has no such column; "+
			"mend the name, or name it only under the modules that have it", want)
	}
}
