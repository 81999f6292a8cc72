package source

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// A source that is no table puts what it knows in columns of these names, so that
// an extract holds it too.
const (
	// statementColumn holds what stands under a requirement's heading.
	statementColumn = "Statement"
	// parentsColumn lists the IDs of the parents, with commas between them.
	parentsColumn = "Parents"
)

// role is what a column means for a verdict. Only its name decides that, so that
// every format and an extract agree.
type role struct {
	inStatement, status bool
	// bareType is for a column named only Type.
	evidenceType, bareType bool
	parents, tests         bool
	revision, needs        bool
}

// The patterns match folded names. A header that stands twice has a number after it.
var (
	// Jira exports a field as "Custom field (Acceptance Criteria)".
	statementName = regexp.MustCompile(`^(?:customfield)?(?:req|requirements?|user|story)?(?:` +
		strings.Join(foldAll(trace.StatementColumns), "|") + `|acceptancecriterion)s?\d*$`)
	evidenceTypeName = regexp.MustCompile(`^(?:customfield)?(?:evidencetype|verificationmethod)s?\d*$`)
	parentsName      = regexp.MustCompile(
		`^(?:parent(?:id|req|requirement|key)?s?|covers|tracesto|derivedfrom|satisfies|refines|mitigates)\d*$`)
)

func roleOf(name string, named registry.Reading) role {
	folded := trace.Fold(name)
	isNamed := isAnyColumn(name, named.Statement)
	isStep := trace.Column{Name: name}.Step() != "" // the statement has its steps anyway
	return role{
		inStatement:  !isStep && (isNamed || statementName.MatchString(folded)),
		status:       folded == "status",
		evidenceType: evidenceTypeName.MatchString(folded),
		bareType:     folded == "type",
		parents:      name == parentsColumn || parentsName.MatchString(folded) || isAnyColumn(name, named.Parents),
		tests:        named.Tests != "" && isColumn(name, named.Tests),
		revision:     folded == "revision",
		needs:        folded == "needs",
	}
}

// MayLinkBy reports whether a requirement may have parents from the named column.
// A tool's links do not keep the name of their field.
func MayLinkBy(r *trace.Requirement, name string) bool {
	return slices.ContainsFunc(r.Columns, func(c trace.Column) bool {
		return c.Name == parentsColumn || isColumn(c.Name, name)
	})
}

func isAnyColumn(name string, wanted []string) bool {
	return slices.ContainsFunc(wanted, func(want string) bool { return isColumn(name, want) })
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

// applyRoles marks the columns of each requirement's statement, and fills in the
// fields that its columns decide.
func applyRoles(requirements []trace.Requirement, named registry.Reading) {
	roles := map[string]role{}
	for i := range requirements {
		r := &requirements[i]
		bare := ""
		for n := range r.Columns {
			c := &r.Columns[n]
			role, known := roles[c.Name]
			if !known {
				role = roleOf(c.Name, named)
				roles[c.Name] = role
			}
			c.InStatement = role.inStatement
			role.fill(r, c.Value)
			if role.bareType {
				bare = withLines(bare, c.Value)
			}
		}
		if r.EvidenceType == "" && bare != "" {
			r.EvidenceType = bare
			r.BareType = true
		}
	}
}

// fill puts the value of a column into the field that its role stands for.
func (role role) fill(r *trace.Requirement, value string) {
	// Elsewhere than in OpenFastTrace, Revision and Needs are columns like any other.
	isRevised := strings.Contains(r.ID, "~")
	switch {
	case role.status:
		r.Status = cmp.Or(r.Status, table.Plain(value))
	case role.evidenceType:
		r.EvidenceType = withLines(r.EvidenceType, value)
	case role.parents:
		r.ParentIDs = withLines(r.ParentIDs, value)
	case role.tests:
		r.TestCell = strings.TrimSpace(r.TestCell + "\n" + lineBreakTag.ReplaceAllString(value, "\n"))
	case role.revision && isRevised:
		r.Revision = value
	case role.needs && isRevised:
		r.Needs = strings.FieldsFunc(value, func(c rune) bool { return c == ',' || unicode.IsSpace(c) })
	}
}

var lineBreakTag = regexp.MustCompile(`(?i)<(?:br|/li|/p|/div)\b[^>]*>`)

// withLines adds a cell to a list, as plain text, with "\n" for each of its line breaks.
func withLines(list, cell string) string {
	if strings.Contains(cell, "<") {
		cell = lineBreakTag.ReplaceAllString(cell, "\n")
	}
	cell = strings.TrimSpace(table.Plain(cell))
	if list == "" || cell == "" {
		return list + cell
	}
	return list + "\n" + cell
}
