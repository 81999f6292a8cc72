package trace

import (
	"cmp"
	"slices"
	"strings"
)

// StatementColumns are the columns that are part of a requirement's statement
// wherever it has them, in the order in which they are shown. A source that is
// no table puts what stands under a heading in the column Statement.
var StatementColumns = []string{
	"Title", "Summary", "Requirement", "Text", "Story", "Description", "Statement", acceptanceCriteria,
}

const acceptanceCriteria = "Acceptance Criteria"

// Steps are the columns that hold the steps of a story.
var Steps = []string{"Given", "When", "Then"}

// FullText is the requirement's Text with the columns that are InStatement, as
// Markdown paragraphs. The order of a matrix's columns makes no difference to it.
func (r *Requirement) FullText() string {
	var columns []Column
	for _, c := range r.Columns {
		if c.InStatement && c.Value != r.Text {
			columns = append(columns, c)
		}
	}
	if len(columns) == 0 {
		return r.Text
	}
	slices.SortStableFunc(columns, func(a, b Column) int {
		return cmp.Or(cmp.Compare(statementRank(a), statementRank(b)), cmp.Compare(Fold(a.Name), Fold(b.Name)))
	})
	paragraphs := make([]string, 0, len(columns)+1)
	if statementRank(columns[0]) == 0 {
		paragraphs = append(paragraphs, columns[0].Value)
		columns = columns[1:]
	}
	if r.Text != "" {
		paragraphs = append(paragraphs, r.Text)
	}
	for _, c := range columns {
		paragraphs = append(paragraphs, labelled(c))
	}
	return strings.Join(paragraphs, "\n\n")
}

// statementRank is a column's place in StatementColumns. Any other comes last.
func statementRank(c Column) int {
	name := Fold(c.Name)
	for i, usual := range StatementColumns {
		if name == Fold(usual) {
			return i
		}
	}
	return len(StatementColumns)
}

// labelled puts a column's name before a value that would make no sense without it.
func labelled(c Column) string {
	rank := statementRank(c)
	switch {
	case rank == len(StatementColumns):
		return c.Name + ":\n" + c.Value
	case StatementColumns[rank] == acceptanceCriteria:
		return acceptanceCriteria + ":\n" + c.Value
	default:
		return c.Value
	}
}

// Statement is all that the requirement demands: its FullText and, for a story,
// its steps. Evidence is accepted for a statement.
func (r *Requirement) Statement() string { return r.FullText() + StepsText(r.Columns) }

// StepsText writes the steps among the columns as they end a statement.
func StepsText(columns []Column) (text string) {
	for _, c := range columns {
		if step := c.Step(); step != "" {
			text += "\n" + step + " " + c.Value
		}
	}
	return text
}

// Step returns which of Steps the column is, or "".
func (c Column) Step() string {
	for _, step := range Steps {
		if strings.EqualFold(c.Name, step) {
			return step
		}
	}
	return ""
}
