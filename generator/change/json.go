package change

import (
	"cmp"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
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
	Waivers      []pairJSON[view.Waiver]           `json:"waivers"`
	Acceptances  []pairJSON[trace.Acceptance]      `json:"acceptances"`
	Blocks       []pairJSON[trace.BlockAcceptance] `json:"blocks"`
	Parents      []Edit                            `json:"parents"`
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
	Causes      []string       `json:"causes,omitempty"`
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

// JSON returns the change in the shape that programs read.
func (c *Change) JSON() JSON {
	return JSON{
		Base: c.Base.Ref, Commit: c.Base.Commit, Results: c.Head.ResultsFrom(), Caveats: c.Base.Caveats(c.Head),
		Parents: c.Parents, Columns: c.Columns, Moves: c.Moves, Registry: c.Registry,
		Requirements: view.Map(c.Requirements, Requirement.json),
		Tests:        view.Map(c.Tests, testToJSON),
		Screenshots:  view.Map(c.Screenshots, Screenshot.json),
		Waivers:      view.Map(c.Waivers, waiverToJSON),
		Acceptances:  view.Map(c.Acceptances, Entry.json),
		Blocks:       view.Map(c.Blocks, Entry.blockJSON),
		Rows:         view.Map(c.Rows, rowToJSON),
	}
}

func (r Requirement) json() requirementJSON {
	verdict := sides(r.Pair, func(r *trace.Requirement) trace.Verdict { return r.Verdict })
	text := sides(r.Pair, (*trace.Requirement).Statement)
	return requirementJSON{
		ID: r.ID, Module: r.Latest().Modules[0], Change: r.Kind, Before: verdict.Before, After: verdict.After,
		TextChanged: r.TextChanged, TextBefore: text.Before, TextAfter: text.After,
		Causes: view.Map(r.Cause.Deepest, view.ID),
	}
}

func testToJSON(p Pair[trace.Test]) testJSON {
	t := p.Latest()
	status := sides(p, func(t *trace.Test) trace.Status { return t.Status })
	outcome := sides(p, (*trace.Test).Outcome)
	return testJSON{
		Tier: t.Tier, Title: t.Title, Groups: t.Groups, File: t.File, Before: status.Before, After: status.After,
		OutcomeBefore: outcome.Before, OutcomeAfter: outcome.After,
	}
}

func (s Screenshot) json() screenshotJSON {
	return screenshotJSON{cmp.Or(s.After, s.Before), s.ID, s.Verb()}
}

func waiverToJSON(p Pair[trace.Waiver]) pairJSON[view.Waiver] {
	return pairJSON[view.Waiver]{view.WaiverOf(p.Before), view.WaiverOf(p.After)}
}

func (e Entry) json() pairJSON[trace.Acceptance] { return pairJSON[trace.Acceptance](e.Pair) }

func (e Entry) blockJSON() pairJSON[trace.BlockAcceptance] {
	return sides(e.Pair, (*trace.Acceptance).Block)
}

func rowToJSON(p Pair[trace.CoverageRow]) pairJSON[rowJSON] {
	return sides(p, func(r *trace.CoverageRow) rowJSON {
		return rowJSON{
			Module: r.Module, Tier: r.Tier, IDs: r.IDs, Sources: r.Sources, Test: r.Test, File: r.File, Line: r.Line,
		}
	})
}
