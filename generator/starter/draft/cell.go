package draft

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/trace"
)

// spellings are the ways to name a group's tests in a cell, the shortest first.
// Each returns the cell's entries.
var spellings = []func(*group) []string{
	(*group).byName,
	(*group).byFile,
	func(g *group) []string { return g.each(goFunction) },
	func(g *group) []string { return g.each(func(t *trace.Test) string { return g.within(goFunction(t)) }) },
	func(g *group) []string { return g.each((*trace.Test).FullTitle) },
	func(g *group) []string { return g.each(func(t *trace.Test) string { return g.within(t.FullTitle()) }) },
	func(g *group) []string { return g.each(wordsOnly) },
}

// wordsOnly returns a test's title with a wildcard for all that could be read as syntax.
func wordsOnly(t *trace.Test) string {
	isMark := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	return "*" + strings.Join(strings.FieldsFunc(t.FullTitle(), isMark), "*") + "*"
}

func (g *group) byName() []string {
	if g.isQualified() {
		return []string{g.name}
	}
	return []string{g.within(g.name)}
}

func (g *group) byFile() []string {
	if g.source != "" {
		return nil // the package's folder would take in its other files, once they have tests
	}
	return []string{g.file}
}

// within returns the entry for a name in the group's file. A Go package is written as a path.
func (g *group) within(name string) string {
	switch {
	case g.file == "" || name == "":
		return name
	case !strings.ContainsAny(g.file, "./"):
		return "./" + g.file + "::" + name
	}
	return g.file + "::" + name
}

func (g *group) each(entryOf func(*trace.Test) string) (entries []string) {
	seen := map[string]bool{}
	for _, t := range g.tests {
		if entry := entryOf(t); !seen[entry] {
			seen[entry] = true
			entries = append(entries, entry)
		}
	}
	return entries
}

// cellsOf returns the cell that links each group. It asks trace.Link what each
// spelling matches among all tests, and takes the first that is exact, or else the nearest.
func cellsOf(groups []*group, all []*trace.Test) []string {
	cells := make([]string, len(groups))
	misses := make([]int, len(groups))
	for _, spell := range spellings {
		var tried []trace.Requirement
		var places []int
		for i, g := range groups {
			if cell := cellOf(spell(g)); cell != "" && (cells[i] == "" || misses[i] > 0) {
				id := "DRAFTED-GROUP-" + strconv.Itoa(i)
				tried = append(tried, trace.Requirement{ID: id, TestCell: cell, Modules: []string{""}})
				places = append(places, i)
			}
		}
		linked := trace.Link(trace.Input{Requirements: tried, Declared: trace.DeclareAll(tried), Tests: all})
		for n, r := range linked.Requirements {
			i := places[n]
			if missed := groups[i].missedBy(r); cells[i] == "" || missed < misses[i] {
				cells[i] = r.TestCell
				misses[i] = missed
			}
		}
	}
	return cells
}

// missedBy is 0 if a requirement has just the group's tests. A test that it lacks weighs more
// than one too many, since its failure would not show.
func (g *group) missedBy(r *trace.Requirement) int {
	const lackWeight = 1000
	own := map[*trace.Test]bool{}
	for _, t := range g.tests {
		own[t] = true
	}
	extra := 0
	for _, tr := range r.Traces {
		if !own[tr.Test] {
			extra++
		}
		delete(own, tr.Test)
	}
	return extra + lackWeight*len(own)
}

// cellOf writes entries as a cell of a Markdown table. A wildcard stands for what a cell cannot hold.
func cellOf(entries []string) string {
	var written []string
	for _, entry := range entries {
		entry = strings.TrimSpace(strings.Map(func(c rune) rune {
			if unicode.IsControl(c) || strings.ContainsRune("`|;<\\", c) {
				return '*'
			}
			return c
		}, entry))
		if strings.ContainsAny(entry, "*[") || strings.Contains(entry, "__") {
			entry = "`" + entry + "`" // or Markdown would take it for markup
		}
		written = append(written, entry)
	}
	written = slices.DeleteFunc(written, func(entry string) bool { return entry == "" })
	return strings.Join(written, "; ")
}
