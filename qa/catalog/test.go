package catalog

import (
	"cmp"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/ledger"
)

// Test is a test with the result that counts.
type Test struct {
	// Result is the test as the verdicts were made from it.
	Result *trace.Test
	*Definition
	// ID is unique in the view, which its definition's need not be.
	ID string
	// Number is its place in the view.
	Number     int
	Behaviours []*Behaviour
	// listed is its definition in a catalog that is newer than its result, or nil.
	listed *Definition
}

// Status is empty for a test that is not run.
func (t *Test) Status() trace.Status {
	if t.Result.NotRun {
		return ""
	}
	return t.Result.Status
}

// NeverRun is the value of the status facet for the tests that are not run.
const NeverRun = "never-run"

// StatusFacet is the test's value of the status facet.
func (t *Test) StatusFacet() string { return cmp.Or(string(t.Status()), NeverRun) }

func (v *View) addTests(results []*trace.Test, laid []laidTest) {
	all := make([]Test, len(laid))
	v.TestsWith = map[Facet][]uint32{}
	v.testByID = make(map[string]*Test, len(all))
	v.testOf = make(map[*trace.Test]*Test, len(all))
	for i, source := range laid {
		t := &all[i]
		*t = Test{Result: results[i], Definition: source.placed(), ID: source.named().ID, Number: i, listed: source.listed}
		v.Tests = append(v.Tests, t)
		v.testOf[t.Result] = t
		v.testDocuments = append(v.testDocuments, t.document)
		// An ID's history is that of its runs, so a run's test has the first claim to it.
		if source.fromRun || v.testByID[t.ID] == nil {
			v.testByID[t.ID] = t
		}
		status := Facet{"status", t.StatusFacet()}
		v.TestsWith[status] = append(v.TestsWith[status], uint32(i))
		for _, f := range t.facets {
			v.TestsWith[f] = append(v.TestsWith[f], uint32(i))
		}
	}
	if len(v.testByID) < len(all) {
		v.renumber()
	}
}

// renumber gives the next free number to each test whose ID another has.
func (v *View) renumber() {
	last := map[string]int{}
	for _, t := range v.Tests {
		for title := ledger.Numbered(t.ID, 1); v.testByID[t.ID] != t; {
			last[title]++
			t.ID = ledger.Numbered(title, last[title])
			v.testByID[t.ID] = cmp.Or(v.testByID[t.ID], t)
		}
	}
}

// Test returns the test of an ID, or nil.
func (v *View) Test(id string) *Test { return v.testByID[id] }

// TestOf returns the test that a trace leads to.
func (v *View) TestOf(t trace.Trace) *Test { return v.testOf[t.Test] }

// Past returns a test that the view lacks with its last result on any branch, or nil.
func (v *View) Past(id string) (*Test, Origin) {
	number, known := v.Ledger.LastDefinition(id)
	if !known {
		return nil, Origin{}
	}
	var origin Origin
	result := *v.Definitions[number].Test.Unseen()
	for _, last := range v.Ledger.History(id, 1) {
		origin = Origin{Run: v.Ledger.RunOf(last), Failure: last.Failure}
		result.Status = last.Outcome.Status()
		result.NotRun = false
	}
	return &Test{Result: &result, ID: id, Definition: v.Definitions[number]}, origin
}

// OriginOf says where the result of one of the view's tests is from.
func (v *View) OriginOf(t *Test) Origin {
	if t.Number >= len(v.origins) {
		return Origin{}
	}
	return v.origins[t.Number]
}

// Source says whose a result is.
type Source string

// Only a result that is FromBranch is the branch's own.
const (
	FromBranch   Source = "branch"
	FromWorkTree Source = "work_tree"
	FromChanges  Source = "unknown_changes"
	FromReport   Source = "given_report"
	FromEvidence Source = "committed_evidence"
)

// SourceOf says whose the result of one of the view's tests is.
func (v *View) SourceOf(t *Test) Source {
	switch r := v.OriginOf(t).Run; {
	case r == nil:
		return FromEvidence
	case r.ID == v.Given:
		return FromReport
	case r.WorkTree != nil:
		return FromWorkTree
	case r.Dirty:
		return FromChanges
	default:
		return FromBranch
	}
}
