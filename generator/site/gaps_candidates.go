package site

import (
	"strings"

	"github.com/provedby/provedby/generator/suggest"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/markdown"
	"github.com/provedby/provedby/internal/parallel"
)

// maxHintedGaps is how many gaps of a site get candidates.
const maxHintedGaps = 500

// hintsView says how far the Gaps page shows likely tests.
type hintsView struct {
	// Any is set if a row has candidates, and TooLarge if none were looked for, though a requirement lacks a test.
	Any, TooLarge bool
	// StopsAt is the number of rows that were looked at, if there are more that lack a test.
	StopsAt int
}

// candidateView is a test that may prove a requirement.
type candidateView struct{ Name, Note string }

// addCandidates gives the first rows that lack a test their likeliest ones.
func (s *Site) addCandidates(rows []gapView) (shown hintsView) {
	hints := suggest.NewHints(s.p)
	hints.WithoutCode = s.opts.WithoutTestCode
	var lacking []*gapView
	for i := range rows {
		if !suggest.LacksTest(s.p.Requirement(rows[i].ID)) {
			continue
		}
		if hints.TooLarge {
			return hintsView{TooLarge: true}
		}
		if len(lacking) == maxHintedGaps {
			shown.StopsAt = maxHintedGaps
			break
		}
		lacking = append(lacking, &rows[i])
	}
	parallel.For(len(lacking), func(i int) {
		hint := hints.For(s.p.Requirement(lacking[i].ID))
		lacking[i].RemedyHTML = markdown.Message(hint.Remedy)
		lacking[i].Candidates = view.Map(hint.Candidates, candidateOf)
	})
	for _, row := range lacking {
		shown.Any = shown.Any || row.Candidates != nil
	}
	return shown
}

func candidateOf(c suggest.Candidate) candidateView {
	status := ""
	if c.Status != trace.Pass {
		status = string(c.Status)
	}
	return candidateView{c.String(), view.Join(" · ", status, c.Tier, c.File, "words: "+strings.Join(c.Words, ", "))}
}
