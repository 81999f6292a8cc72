package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/spell"
)

// maxListed is how many names or values a message lists.
const maxListed = 20

// filter is a module's `where`: it admits the declarations that meet all of its conditions.
type filter struct {
	conditions []condition
	// leftOut holds the IDs that it did not admit.
	leftOut map[string]bool
	// names are some of the columns that it saw, for a message.
	names []string
}

// condition is one column of `where`, with the values that it may have.
type condition struct {
	column string
	values []string
	// isColumn remembers which names are that of the column.
	isColumn map[string]bool
	// isFound says that a declaration had the column, and seen are some of its values there.
	isFound bool
	seen    []string
	// slips are some values that it left out, though they are one slip away from an allowed one.
	slips []string
}

func newFilter(where map[string][]string) filter {
	f := filter{leftOut: map[string]bool{}}
	for _, column := range slices.Sorted(maps.Keys(where)) {
		f.conditions = append(f.conditions, condition{column: column, values: where[column], isColumn: map[string]bool{}})
	}
	return f
}

// admits reports whether the declaration of an ID, with these fields, is to be read.
func (f *filter) admits(id string, names, values []string) bool {
	if len(f.conditions) == 0 {
		return true
	}
	for _, name := range names {
		f.names = withListed(f.names, name)
	}
	isAdmitted := true
	for i := range f.conditions {
		if !f.conditions[i].holds(names, values) {
			isAdmitted = false
		}
	}
	if !isAdmitted {
		f.leftOut[id] = true
	}
	return isAdmitted
}

// holds reports whether the column has one of the values. A column that is missing is empty.
func (c *condition) holds(names, values []string) bool {
	isEmpty := true
	for i, name := range names {
		if !c.isNamed(name) {
			continue
		}
		c.isFound = true
		value := strings.TrimSpace(table.Plain(values[i]))
		if value == "" {
			continue
		}
		isEmpty = false
		c.seen = withListed(c.seen, value)
		// A cell may list several values, as one of tags does.
		if c.allows(value) || slices.ContainsFunc(strings.FieldsFunc(value, isListMark), c.allows) {
			return true
		}
		if slices.ContainsFunc(c.values, func(want string) bool { return isSlip(value, want) }) {
			c.slips = withListed(c.slips, value)
		}
	}
	return isEmpty && c.allows("")
}

// lackedBy returns a column without which no row under a header is admitted, or "".
func (f *filter) lackedBy(header []string) string {
	for i := range f.conditions {
		if c := &f.conditions[i]; !slices.ContainsFunc(header, c.isNamed) && !c.allows("") {
			return c.column
		}
	}
	return ""
}

func (c *condition) isNamed(name string) bool {
	is, known := c.isColumn[name]
	if !known {
		is = name == c.column || table.Column([]string{name}, c.column) == 0
		c.isColumn[name] = is
	}
	return is
}

func (c *condition) allows(value string) bool {
	value = strings.TrimSpace(table.Plain(value))
	return slices.ContainsFunc(c.values, func(want string) bool {
		return strings.EqualFold(strings.TrimSpace(table.Plain(want)), value)
	})
}

// isSlip reports whether one of two values is a slip for the other: they differ in spaces or
// punctuation, or in one letter of a long word. "Level 1" and "Class B" have siblings, not slips.
func isSlip(value, want string) bool {
	const shortestWord = 6
	if folded := trace.Fold(value); folded != "" && folded == trace.Fold(want) {
		return hasLetter(value) && !hasDigit(value)
	}
	value = strings.ToLower(value)
	want = strings.ToLower(want)
	isWord := !strings.ContainsFunc(value+want, func(r rune) bool { return !unicode.IsLetter(r) })
	return isWord && utf8.RuneCountInString(want) >= shortestWord && spell.IsSlip(value, want)
}

func isListMark(r rune) bool { return r == ',' || r == ';' || r == '\n' }

// check reports each column of `where` that no declaration of a source had, and the values that look misspelt.
func (f *filter) check(file string) (diags trace.Diagnostics) {
	for _, c := range f.conditions {
		if !c.isFound && len(f.names) > 0 {
			diags.Errorf(CodeNoColumn, file, 1,
				"`where` names %q, and this matrix has no such column; choose from %s", c.column, listed(f.names))
		}
		if len(c.slips) > 0 {
			diags.Warnf("misspelt-value", file, 1, "`where` leaves out the requirements whose %s is %s, and reads %s; "+
				"spell them alike, here or in the registry", c.column, listed(c.slips), listed(c.values))
		}
	}
	return diags
}

// remedy says what to do about a filter that admitted nothing.
func (f *filter) remedy() string {
	var found []string
	for _, c := range f.conditions {
		found = append(found, fmt.Sprintf("%s is %s", c.column, listed(c.seen)))
	}
	return "`where` leaves them all out, so mend its values; here " + strings.Join(found, ", and ")
}

// withListed adds a text to those that a message will list, while there is room.
func withListed(texts []string, text string) []string {
	if len(texts) > maxListed || text == "" || slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

// listed writes names or values for a message.
func listed(texts []string) string {
	if len(texts) == 0 {
		return "empty"
	}
	var quoted []string
	for _, text := range texts[:min(len(texts), maxListed)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", text))
	}
	if len(texts) > maxListed {
		quoted = append(quoted, "...")
	}
	return strings.Join(quoted, ", ")
}
