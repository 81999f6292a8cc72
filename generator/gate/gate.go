// Package gate decides whether a project may pass, and records what people
// accept. Each failure says what to do. The clock is handed in.
package gate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// Options say what to enforce, beside the rules that always hold.
type Options struct {
	// Now decides which waivers have expired, and which reviews are in the future.
	Now time.Time
	// Base turns the ratchet on.
	Base *change.Base
	// Done names the modules that must be finished.
	Done   []string
	Strict bool
}

// Finding is one breach of a rule.
type Finding struct {
	Rule Rule `json:"rule"`
	// Subject is the ID, test, module or file that it is about.
	Subject string `json:"subject"`
	// IDs are the requirements that it holds back.
	IDs  []string `json:"ids"`
	File string   `json:"file"`
	Line int      `json:"line"`
	// Message says what is wrong, and what to do.
	Message string `json:"message"`
}

// Result is the gate's decision.
type Result struct {
	Passed   bool      `json:"passed"`
	Failures []Finding `json:"failures"`
	// Waived would be failures, but for a waiver.
	Waived []Finding   `json:"waived"`
	Done   []Checklist `json:"done"`
	// Caveats say what the base cannot tell.
	Caveats []string     `json:"caveats"`
	Totals  trace.Totals `json:"totals"`
	Results string       `json:"results"`
	// Diagnostics are the warnings. Under Strict they are failures too.
	Diagnostics trace.Diagnostics `json:"diagnostics"`

	project *project.Project
}

// checker is one run of the rules.
type checker struct {
	Options
	*Result
	p *project.Project
	// reported holds the gaps that a rule has found, so that each is listed once.
	reported map[*trace.Requirement]bool
	// explored holds the parents whose causes are all reported.
	explored map[*trace.Requirement]bool
	// waived reports whether a waiver of a requirement holds today.
	waived func(*trace.Requirement) bool
	causes view.Causes
}

// Check applies the rules. Its error means that the options name no module of the project.
func Check(ctx context.Context, p *project.Project, opts Options) (*Result, error) {
	result := &Result{
		Totals: trace.Tally(p.Requirements), Results: p.ResultsFrom(), Diagnostics: p.Diagnostics, project: p,
	}
	c := &checker{
		Options: opts, Result: result, p: p, waived: view.WaivedOn(opts.Now),
		reported: map[*trace.Requirement]bool{}, explored: map[*trace.Requirement]bool{},
	}
	c.causes = view.CausesOf(p.Model, c.waived)
	c.failingTests()
	c.suspects()
	c.expiredWaivers()
	c.futureReviews()
	c.runnerPolicy(ctx)
	c.naming()
	if opts.Base != nil {
		c.ratchet()
	}
	if err := c.done(); err != nil {
		return nil, err
	}
	if opts.Strict {
		c.strict()
	}
	order := map[Rule]int{}
	for i, r := range rules {
		order[r.Rule] = i
	}
	slices.SortStableFunc(c.Failures, func(a, b Finding) int { return order[a.Rule] - order[b.Rule] })
	c.Passed = len(c.Failures) == 0
	return c.Result, nil
}

// fail reports a finding that no waiver can excuse.
func (c *checker) fail(f Finding) { c.Failures = append(c.Failures, f) }

// failUnless reports a finding that a waiver may excuse.
func (c *checker) failUnless(waived bool, f Finding) {
	if waived {
		c.Waived = append(c.Waived, f)
	} else {
		c.fail(f)
	}
}

// about returns a finding at the line that declares a requirement.
func about(rule Rule, r *trace.Requirement, message string) Finding {
	return Finding{Rule: rule, Subject: r.ID, IDs: []string{r.ID}, File: r.File, Line: r.Line, Message: message}
}

// aboutTest returns a finding in a test's own file or, where that is not known, in its report.
func aboutTest(rule Rule, t *trace.Test, message string) Finding {
	f := Finding{Rule: rule, Subject: t.FullTitle(), File: t.Origin, Line: t.Line, Message: message}
	if t.File != "" && t.File != t.Origin {
		f.File = t.File
		f.Line = 0
	}
	return f
}

func (c *checker) failingTests() {
	for _, t := range c.p.Tests {
		if t.Status == trace.Fail {
			c.failingTest(t)
		}
	}
}

// failingTest reports a test. It is excused only if all of its requirements are waived.
func (c *checker) failingTest(t *trace.Test) {
	var all, unwaived []string
	for _, r := range c.p.Proves(t) {
		all = append(all, r.ID)
		if !c.waived(r) {
			unwaived = append(unwaived, r.ID)
		}
	}
	// An ID that is not in the model may be a misspelling of one that is not waived.
	stray := slices.ContainsFunc(c.p.Declared.Named(t), func(id string) bool { return c.p.Requirement(id) == nil })
	waived := len(all) > 0 && len(unwaived) == 0 && !stray
	ids := unwaived
	if waived {
		ids = all
	}
	fault := "This " + t.Tier + " test fails"
	remedy := "Fix the product or the test."
	if t.Tier == trace.TierReview {
		fault = "This review is a rejection"
		remedy = "Have it approved."
	}
	if len(ids) > 0 {
		fault += ", and traces to " + some(ids)
	}
	f := aboutTest(FailingTest, t, fault+". "+remedy)
	f.IDs = ids
	c.failUnless(waived, f)
}

// some lists the first few IDs.
func some(ids []string) string {
	const most = 10
	return view.Some(ids, most)
}

func (c *checker) suspects() {
	for _, r := range c.p.BottomUp() {
		switch {
		case r.OwnVerdict() != trace.Suspect:
		case r.Verdict == trace.Suspect:
			c.gap(Suspect, r, "It is")
		default:
			c.gap(Suspect, r, "It is suspect, and a child of it is")
		}
	}
}

func (c *checker) expiredWaivers() {
	for _, w := range c.p.Waivers {
		if view.Expired(&w, c.Now) {
			message := fmt.Sprintf("Its waiver expired on %s. Close the gap and remove the row, or have %s set a new date.",
				w.Expires.Format(time.DateOnly), w.Owner)
			c.fail(Finding{
				Rule: ExpiredWaiver, Subject: w.ID, IDs: []string{w.ID}, File: w.File, Line: w.Line, Message: message,
			})
		}
	}
}

func (c *checker) strict() {
	for _, r := range c.p.BottomUp() {
		if r.Gap() {
			c.causesOf(NotVerified, r, "It is", "It is")
		}
	}
	for _, d := range c.Diagnostics {
		c.fail(Finding{Rule: Warning, Subject: d.Code, File: d.File, Line: d.Line, Message: d.Message})
	}
}
