package suggest

import (
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/shell"
)

const (
	// MaxHinted is the most requirements and tests, together, that a project can have for its gaps to get candidates.
	MaxHinted = 10_000
	// hintLimit is how many candidates a gap shows, and hintScore is the least score of one.
	hintLimit = 3
	hintScore = 0.15
)

// Hints gives the best few candidates to the views that show them unasked. It builds
// an index only once a gap needs one, and none in a large project. It is safe for concurrent use.
type Hints struct {
	// TooLarge says that the project is over MaxHinted.
	TooLarge bool
	// WithoutCode, if set before the first hint, leaves the code of the tests unread.
	WithoutCode bool
	index       func() *Index
}

// Hint is what to do about a requirement.
type Hint struct {
	// Remedy is the requirement's own, less the advice that Candidates take the place of.
	Remedy     string
	Candidates []Candidate
}

// NewHints returns the hints of a project.
func NewHints(p *project.Project) *Hints {
	h := &Hints{TooLarge: len(p.Requirements)+len(p.Tests) > MaxHinted}
	h.index = sync.OnceValue(func() *Index { return newIndex(p, !h.WithoutCode) })
	return h
}

// LacksTest reports whether linking a test is what a requirement needs next: it has
// none and waits for no child, or it has none of a tier that it asks for.
func LacksTest(r *trace.Requirement) bool {
	if r.Verdict == trace.Untested {
		return !slices.ContainsFunc(r.Children, (*trace.Requirement).Gap)
	}
	return r.Verdict == trace.Partial && r.MissingTier != ""
}

// For returns the hint of a requirement. Only one that LacksTest has candidates.
func (h *Hints) For(r *trace.Requirement) Hint {
	hint := Hint{Remedy: r.Remedy()}
	if !LacksTest(r) {
		return hint
	}
	if h.TooLarge {
		listThem := "`provedby suggest " + shell.Quote(r.ID) + "` lists the likely ones."
		hint.Remedy = strings.Replace(hint.Remedy, trace.NameItsID, listThem, 1)
		return hint
	}
	missing := trace.Demand{strings.Split(r.MissingTier, " or ")}
	limit := hintLimit
	if r.MissingTier != "" {
		limit = poolSize / 2 // the best may be of other tiers
	}
	for _, c := range h.index().For(r, limit) {
		helps := r.MissingTier == "" || missing.AsksFor(c.Tier) || (r.Verdict == trace.Untested && r.Demand.AsksFor(c.Tier))
		if helps && c.Score >= hintScore && len(hint.Candidates) < hintLimit {
			hint.Candidates = append(hint.Candidates, c)
		}
	}
	if len(hint.Candidates) > 0 {
		hint.Remedy = strings.Replace(hint.Remedy, " "+trace.NameItsID, "", 1)
	}
	return hint
}
