package project

import (
	"cmp"
	"maps"
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

// Checkout is what the verdicts take from git, and from files that are no inputs.
// With it, a copy of the inputs alone gives the same verdicts.
type Checkout struct {
	// DeletedFiles are the files of the stored tests that are deleted.
	DeletedFiles []string `json:"deleted_test_files"`
	// LackedFiles are the files of stored tests that exist, though the given reports have nothing of them.
	LackedFiles []string `json:"lacked_test_files"`
	// LeftOut are the chains' results files that the copy may not hold.
	LeftOut []CheckedResults `json:"left_out_results"`
	// Claims is nil for a project that reads no source.
	Claims *CheckedClaims `json:"claims,omitzero"`
}

// CheckedResults says whether a results file was as its chain has it.
type CheckedResults struct {
	Results
	Intact bool `json:"intact"`
}

// Checkout returns the Checkout for a copy that holds only the files which the gatherer admits.
func (p *Project) Checkout(gatherer *Gatherer) Checkout {
	c := Checkout{
		DeletedFiles: slices.Sorted(maps.Keys(p.deleted)),
		LackedFiles:  slices.Sorted(slices.Values(p.lackedFiles)),
		Claims:       p.checkedClaims(),
	}
	for results, intact := range p.intact {
		if p.has(results.File) && !gatherer.Admits(results.File) {
			c.LeftOut = append(c.LeftOut, CheckedResults{results, intact})
		}
	}
	slices.SortFunc(c.LeftOut, func(a, b CheckedResults) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Hash, b.Hash))
	})
	return c
}

// CheckedClaims is all that the source files add to the verdicts.
type CheckedClaims struct {
	Tests     []ClaimedTest     `json:"tests"`
	CodeLinks []trace.Claim     `json:"code_links"`
	Warnings  trace.Diagnostics `json:"warnings"`
}

// ClaimedTest is a result with its claims, or a test with claims that has no result.
type ClaimedTest struct {
	Tier   string        `json:"tier"`
	Title  string        `json:"title"`
	Groups []string      `json:"groups,omitempty"`
	File   string        `json:"file,omitempty"`
	Failed bool          `json:"failed,omitzero"`
	Claims []trace.Claim `json:"claims"`
	// Source and Line say where a test with no result is written.
	Source string `json:"not_run_in,omitempty"`
	Line   int    `json:"line,omitzero"`
}

// checkedClaims returns nil for a project that reads no source.
func (p *Project) checkedClaims() *CheckedClaims {
	if p.source == nil {
		return nil
	}
	c := &CheckedClaims{CodeLinks: p.codeLinks, Warnings: slices.Concat(p.claimDiags, p.joinDiags).Sorted()}
	seen := map[claimKey]bool{}
	// A stored test that a report replaces still says what a failure outside any test reaches.
	for _, t := range slices.Concat(p.Tests, p.Stored) {
		if len(t.Claims()) == 0 || seen[claimKeyOf(t)] {
			continue
		}
		test := ClaimedTest{
			Tier: t.Tier, Title: t.Title, Groups: t.Groups, File: t.File, Failed: t.Status == trace.Fail, Claims: t.Claims(),
		}
		if isClaimedNotRun(t) {
			test.Source = t.Origin
			test.Line = t.Line
		} else {
			seen[claimKeyOf(t)] = true
		}
		c.Tests = append(c.Tests, test)
	}
	return c
}

// takeClaims lets what checkedClaims returned stand in for the source.
func (p *Project) takeClaims(c *CheckedClaims) {
	if c == nil {
		return
	}
	p.codeLinks = c.CodeLinks
	p.claimDiags = c.Warnings
	p.kept = make(map[claimKey][]trace.Claim, len(c.Tests))
	for _, test := range c.Tests {
		t := &trace.Test{
			Tier: test.Tier, Title: test.Title, Groups: test.Groups, File: test.File, Status: trace.Skip, NotRun: true,
			Origin: test.Source, Line: test.Line,
			Details: trace.Details{Claims: test.Claims}.OrNil(),
		}
		if test.Source != "" {
			p.keptNotRun = append(p.keptNotRun, t)
		} else {
			p.kept[claimKey{t.Key(), test.Failed}] = t.Claims()
		}
	}
}
