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

// role is what a column means for a verdict. Only its name decides that, so that
// every format and an extract agree.
type role struct {
	inStatement, status bool
	// bareType is for a column named only Type.
	evidenceType, bareType bool
}

// The patterns match folded names. A header that stands twice has a number after it.
var (
	// Jira exports a field as "Custom field (Acceptance Criteria)".
	statementName = regexp.MustCompile(`^(?:customfield)?(?:req|requirements?|user|story)?(?:` +
		strings.Join(foldAll(trace.StatementColumns), "|") + `|acceptancecriterion)s?\d*$`)
	evidenceTypeName = regexp.MustCompile(`^(?:customfield)?(?:evidencetype|verificationmethod)s?\d*$`)
)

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
			role, known := roles[c.Name]
			if !known {
				role = roleOf(c.Name, named)
				roles[c.Name] = role
			}
			c.InStatement = role.inStatement
			switch {
			case role.status:
				r.Status = cmp.Or(r.Status, table.Plain(c.Value))
			case role.evidenceType:
				r.EvidenceType = withKinds(r.EvidenceType, c.Value)
			case role.bareType:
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
