package change

import (
	"cmp"
	"time"

	"github.com/provedby/provedby/generator/trace"
)

// JSON is what `diff --json` prints. A side that lacks a thing is null.
type JSON struct {
	Base         string                            `json:"base"`
	Commit       string                            `json:"commit"`
	Results      string                            `json:"results"`
	Caveats      []string                          `json:"caveats"`
	Requirements []requirementJSON                 `json:"requirements"`
	Tests        []testJSON                        `json:"tests"`
	Screenshots  []screenshotJSON                  `json:"screenshots"`
	Waivers      []pairJSON[waiverJSON]            `json:"waivers"`
	Acceptances  []pairJSON[trace.Acceptance]      `json:"acceptances"`
	Blocks       []pairJSON[trace.BlockAcceptance] `json:"blocks"`
	Columns      []Edit                            `json:"columns"`
	Moves        []Edit                            `json:"moves"`
	Rows         []pairJSON[rowJSON]               `json:"coverage_rows"`
	Registry     []Edit                            `json:"registry"`
}

type pairJSON[T any] struct {
	Before *T `json:"before"`
	After  *T `json:"after"`
}

type requirementJSON struct {
	ID          string         `json:"id"`
	Module      string         `json:"module"`
	Change      Kind           `json:"change"`
	Before      *trace.Verdict `json:"before"`
	After       *trace.Verdict `json:"after"`
	TextChanged bool           `json:"text_changed"`
	TextBefore  *string        `json:"text_before"`
	TextAfter   *string        `json:"text_after"`
}

type testJSON struct {
	Tier   string        `json:"tier"`
	Title  string        `json:"title"`
	Groups []string      `json:"groups"`
	File   string        `json:"file"`
	Before *trace.Status `json:"before"`
	After  *trace.Status `json:"after"`
	// The outcomes tell "not run" and "pending review" from other skips.
	OutcomeBefore *string `json:"outcome_before"`
	OutcomeAfter  *string `json:"outcome_after"`
}

type screenshotJSON struct {
	File   string `json:"file"`
	ID     string `json:"id"`
	Change string `json:"change"`
}

type waiverJSON struct {
	ID      string `json:"id"`
	Reason  string `json:"reason"`
	Owner   string `json:"owner"`
	Expires string `json:"expires"`
}

type rowJSON struct {
	Module  string `json:"module"`
	Tier    string `json:"tier"`
	IDs     string `json:"ids"`
	Sources string `json:"sources"`
	Test    string `json:"test"`
	File    string `json:"file"`
	Line    int    `json:"line"`
}

// sides converts each side that a pair has.
func sides[T, J any](p Pair[T], convert func(*T) J) (out pairJSON[J]) {
	if p.Before != nil {
		out.Before = new(convert(p.Before))
	}
	if p.After != nil {
		out.After = new(convert(p.After))
	}
	return out
}

func allSides[T, J any](pairs []Pair[T], convert func(*T) J) []pairJSON[J] {
	out := make([]pairJSON[J], len(pairs))
	for i, p := range pairs {
		out[i] = sides(p, convert)
	}
	return out
}

// JSON returns the change in the shape that programs read.
func (c *Change) JSON() JSON {
	out := JSON{
		Base: c.Base.Ref, Commit: c.Base.Commit, Results: c.Head.ResultsFrom(), Caveats: c.Base.Caveats(c.Head),
		Columns: c.Columns, Moves: c.Moves, Registry: c.Registry,
		Waivers: allSides(c.Waivers, func(w *trace.Waiver) waiverJSON {
			return waiverJSON{w.ID, w.Reason, w.Owner, w.Expires.Format(time.DateOnly)}
		}),
		Rows: allSides(c.Rows, func(r *trace.CoverageRow) rowJSON {
			return rowJSON{r.Module, r.Tier, r.IDs, r.Sources, r.Test, r.File, r.Line}
		}),
	}
	for _, r := range c.Requirements {
		verdict := sides(r.Pair, func(r *trace.Requirement) trace.Verdict { return r.Verdict })
		text := sides(r.Pair, (*trace.Requirement).Statement)
		out.Requirements = append(out.Requirements,
			requirementJSON{r.ID, r.Latest().Modules[0], r.Kind, verdict.Before, verdict.After, r.TextChanged, text.Before, text.After})
	}
	for _, p := range c.Tests {
		t := p.Latest()
		status := sides(p, func(t *trace.Test) trace.Status { return t.Status })
		outcome := sides(p, (*trace.Test).Outcome)
		out.Tests = append(out.Tests,
			testJSON{t.Tier, t.Title, t.Groups, t.File, status.Before, status.After, outcome.Before, outcome.After})
	}
	for _, e := range c.Acceptances {
		out.Acceptances = append(out.Acceptances, pairJSON[trace.Acceptance](e.Pair))
	}
	for _, e := range c.Blocks {
		out.Blocks = append(out.Blocks, sides(e.Pair, (*trace.Acceptance).Block))
	}
	for _, s := range c.Screenshots {
		out.Screenshots = append(out.Screenshots, screenshotJSON{cmp.Or(s.After, s.Before), s.ID, s.Verb()})
	}
	return out
}
