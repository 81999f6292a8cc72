package gate

import (
	"fmt"
	"slices"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// lostTitles finds the coverage rows that matched a title at the base, and match
// none now. Such a row would still give proof, through the tests that name its IDs.
//
// A row may have been edited since. So it is reported if it shares its Test cell or an
// ID with any row of the base whose match is gone.
func (c *checker) lostTitles() {
	untitled := slices.DeleteFunc(change.CoverageRows(c.p), c.p.MatchesTitle)
	if len(untitled) == 0 {
		return
	}
	base := c.Base.Project
	matchedThen := matchesOf(base)
	matchesNow := matchesOf(c.p)
	lostTests := map[string]bool{}
	lostIDs := map[string]bool{}
	for key, matched := range matchedThen {
		if matched && !matchesNow[key] {
			lostTests[key.Test] = true
			for _, id := range idsOf(base, &key) {
				lostIDs[id] = true
			}
		}
	}
	for _, row := range untitled {
		matched, existed := matchedThen[change.RowKey(row)]
		if existed && !matched {
			continue
		}
		ids := idsOf(c.p, row)
		if lostTests[row.Test] || slices.ContainsFunc(ids, func(id string) bool { return lostIDs[id] }) {
			c.lostTitle(row, ids)
		}
	}
}

// matchesOf says of each coverage row, by its change.RowKey, whether it matches a title.
func matchesOf(p *project.Project) map[trace.CoverageRow]bool {
	matches := map[trace.CoverageRow]bool{}
	for _, row := range change.CoverageRows(p) {
		matches[change.RowKey(row)] = p.Module(row.Module).Live && p.MatchesTitle(row)
	}
	return matches
}

func idsOf(p *project.Project, row *trace.CoverageRow) []string {
	ids := slices.Concat(p.Declared.Listed(row.IDs), p.Declared.Listed(row.Sources))
	slices.Sort(ids)
	return slices.Compact(ids)
}

// lostTitle reports a row, if any requirement of it counts.
func (c *checker) lostTitle(row *trace.CoverageRow, ids []string) {
	ids = slices.DeleteFunc(ids, func(id string) bool { return !view.Counts(c.p.Requirement(id)) })
	if len(ids) == 0 {
		return
	}
	waived := !slices.ContainsFunc(ids, func(id string) bool { return !c.waived(c.p.Requirement(id)) })
	message := fmt.Sprintf("Its coverage row matched a test's title at %s, and %q matches none now. "+
		"Bring the test back, write its present title, or remove the row.", c.Base.Ref, row.Test)
	c.failUnless(waived, Finding{
		Rule: LostTitle, Subject: some(ids), IDs: ids, File: row.File, Line: row.Line, Message: message,
	})
}
