// Package gate decides whether a project may pass, and records what people
// accept. Each failure says what to do. The clock is handed in.
package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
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

// Rule is a reason to fail.
type Rule string

// The rules, in the order in which failures are listed.
const (
	FailingTest   Rule = "failing-test"
	Regressed     Rule = "regressed"
	Suspect       Rule = "suspect"
	Reworded      Rule = "reworded"
	Removed       Rule = "removed"
	Loosened      Rule = "loosened"
	LostTitle     Rule = "lost-title"
	NewGap        Rule = "new-gap"
	ExpiredWaiver Rule = "expired-waiver"
	FutureReview  Rule = "future-review"
	RunnerPolicy  Rule = "runner-policy"
	NotDone       Rule = "not-done"
	NotVerified   Rule = "not-verified"
	Naming        Rule = "naming"
	Warning       Rule = "warning"
)

var rules = []struct {
	Rule
	title string
}{
	{FailingTest, "Failing tests"},
	{Regressed, "Regressions"},
	{Suspect, "Suspect requirements"},
	{Reworded, "Changed without acceptance"},
	{Removed, "Out of the count without acceptance"},
	{Loosened, "Evidence types that ask for less"},
	{LostTitle, "Coverage rows that lost their test"},
	{NewGap, "New and not verified"},
	{ExpiredWaiver, "Expired waivers"},
	{FutureReview, "Reviews dated in the future"},
	{RunnerPolicy, "Runner policy"},
	{NotDone, "Not done"},
	{NotVerified, "Not verified"},
	{Naming, "Test names"},
	{Warning, "Warnings"},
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

type checker struct {
	Options
	*Result
	p     *project.Project
	today time.Time
	// reported holds the gaps that a rule has found, so that each is listed once.
	reported map[*trace.Requirement]bool
}

// Check applies the rules. Its error means that the options name no module of the project.
func Check(ctx context.Context, p *project.Project, opts Options) (*Result, error) {
	c := &checker{
		Options: opts, p: p, today: opts.Now.UTC().Truncate(24 * time.Hour), reported: map[*trace.Requirement]bool{},
		Result: &Result{Totals: trace.Tally(p.Requirements), Results: p.ResultsFrom(), Diagnostics: p.Diagnostics, project: p},
	}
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

// waived reports whether a waiver of the requirement holds today.
func (c *checker) waived(r *trace.Requirement) bool {
	return r.Waiver != nil && !c.today.After(r.Waiver.Expires)
}

func (c *checker) add(excused bool, f Finding) {
	if excused {
		c.Waived = append(c.Waived, f)
	} else {
		c.Failures = append(c.Failures, f)
	}
}

func about(rule Rule, r *trace.Requirement, message string) Finding {
	return Finding{rule, r.ID, []string{r.ID}, r.File, r.Line, message}
}

// gap reports a requirement that is not verified, unless a rule already has.
func (c *checker) gap(rule Rule, r *trace.Requirement, opening string) {
	if !c.reported[r] {
		c.reported[r] = true
		c.add(c.waived(r), about(rule, r, opening+" "+string(r.Verdict)+". "+r.Remedy()))
	}
}

func aboutTest(rule Rule, t *trace.Test, message string) Finding {
	f := Finding{Rule: rule, Subject: t.FullTitle(), File: t.Origin, Line: t.Line, Message: message}
	if t.File != "" && t.File != t.Origin {
		f.File, f.Line = t.File, 0
	}
	return f
}

func (c *checker) failingTests() {
	for _, t := range c.p.Tests {
		if t.Status != trace.Fail {
			continue
		}
		var all, open []string
		for _, r := range c.p.Proves(t) {
			if all = append(all, r.ID); !c.waived(r) {
				open = append(open, r.ID)
			}
		}
		// An ID that is not in the model may be a slip for one that is not waived.
		stray := slices.ContainsFunc(c.p.Declared.Named(t), func(id string) bool { return c.p.Requirement(id) == nil })
		excused := len(all) > 0 && len(open) == 0 && !stray
		if excused {
			open = all
		}
		fault, remedy := "This "+t.Tier+" test fails", "Fix the product or the test."
		if t.Tier == trace.TierReview {
			fault, remedy = "This review is a rejection", "Have it approved."
		}
		if len(open) > 0 {
			fault += ", and traces to " + some(open)
		}
		f := aboutTest(FailingTest, t, fault+". "+remedy)
		f.IDs = open
		c.add(excused, f)
	}
}

// some lists the first few IDs.
func some(ids []string) string {
	const most = 10
	if len(ids) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(ids[:most], ", "), len(ids)-most)
	}
	return strings.Join(ids, ", ")
}

func (c *checker) suspects() {
	for _, r := range c.p.Requirements {
		if r.Verdict == trace.Suspect {
			c.gap(Suspect, r, "It is")
		}
	}
}

func (c *checker) expiredWaivers() {
	for _, w := range c.p.Waivers {
		if c.today.After(w.Expires) {
			c.add(false, Finding{ExpiredWaiver, w.ID, []string{w.ID}, w.File, w.Line, fmt.Sprintf(
				"Its waiver expired on %s. Close the gap and remove the row, or have %s set a new date.", w.Expires.Format(time.DateOnly), w.Owner)})
		}
	}
}

func (c *checker) strict() {
	for _, r := range c.p.Requirements {
		if r.Gap() {
			c.gap(NotVerified, r, "It is")
		}
	}
	for _, d := range c.Diagnostics {
		c.add(false, Finding{Rule: Warning, Subject: d.Code, File: d.File, Line: d.Line, Message: d.Message})
	}
}
