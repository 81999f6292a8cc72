package qa

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/internal/bitset"
)

// OnBranch chooses whose results count.
type OnBranch struct {
	Branch string `query:"branch" json:"branch,omitempty" maxLength:"255" doc:"Use the results of this branch, not of the default one."`
}

// ByID names one thing.
type ByID struct {
	ID string `path:"id"`
}

// Lookup asks about one thing. Limit bounds each list in the answer.
type Lookup struct {
	ByID
	OnBranch
	Limit int `query:"limit" minimum:"1" doc:"The most items in each list, up to 1000."`
}

func (q Lookup) size() int { return Page{Limit: q.Limit}.size() }

// Basis says what the verdicts of an answer rest on.
type Basis struct {
	Branch  string `json:"branch" doc:"The branch whose results count. Committed evidence stands in where it has none."`
	Warning string `json:"warning,omitempty" doc:"Why the answer may be out of date."`
}

// Behaviour is a requirement or a story of the project.
type Behaviour struct {
	ID       string        `json:"id"`
	Title    string        `json:"title" doc:"Its text, as Markdown."`
	Verdict  trace.Verdict `json:"verdict"`
	Module   string        `json:"module,omitempty"`
	Severity string        `json:"severity,omitempty"`
	Status   string        `json:"status,omitempty" doc:"The Status of its row, such as planned."`
	Persona  string        `json:"persona,omitempty"`
	Goal     string        `json:"goal,omitempty"`
	Tests    int           `json:"test_count"`
	Waiver   *Waiver       `json:"waiver,omitzero" doc:"A waiver never changes the verdict."`
}

// Waiver lets the gate pass a behaviour until a day.
type Waiver struct {
	Reason  string `json:"reason"`
	Owner   string `json:"owner"`
	Expires string `json:"expires" format:"date"`
}

// BehaviourQuery filters the behaviours.
type BehaviourQuery struct {
	Q        string `query:"q" doc:"Any words, or an ID. All must match."`
	Severity string `query:"severity"`
	Status   string `query:"status" doc:"The Status of its row, such as planned."`
	Verdict  string `query:"verdict" enum:"verified,failing,suspect,flaky,partial,skipped,untested,retired"`
	Module   string `query:"module"`
	OnBranch
	Page
}

// BehaviourList is a page of behaviours, with the values that it can be
// filtered by. Their counts are of the whole project.
type BehaviourList struct {
	List[Behaviour]
	Basis
	Verdicts   []Facet `json:"verdicts"`
	Severities []Facet `json:"severities"`
	Statuses   []Facet `json:"statuses"`
}

// BehaviourDetail is a behaviour with its story and its proof.
type BehaviourDetail struct {
	Behaviour
	Given string `json:"given,omitempty"`
	When  string `json:"when,omitempty"`
	Then  string `json:"then,omitempty"`
	// File is empty for a behaviour of the semantic index.
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitzero"`
	Proof Proof  `json:"proof"`
}

// Proof leads from a behaviour through suites to tests.
type Proof struct {
	ID      string        `json:"id"`
	Verdict trace.Verdict `json:"verdict"`
	Remedy  string        `json:"remedy,omitempty" doc:"Why it is not verified, and what would make it so."`
	Basis
	Counts     Counts       `json:"counts"`
	Suites     []ProofSuite `json:"suites"`
	OtherTests []ProofTest  `json:"other_tests" doc:"Its tests that no suite runs."`
	LatestRun  *Run         `json:"latest_proving_run,omitzero" doc:"The newest run in which tests of it ran, and all of those passed."`
}

// ProofSuite is a suite with those of its tests that prove one behaviour.
type ProofSuite struct {
	ID               string      `json:"id"`
	Label            string      `json:"label"`
	EstimatedSeconds float64     `json:"estimated_seconds"`
	Blocked          string      `json:"blocked,omitempty" doc:"Why it may not be dispatched."`
	TestCount        int         `json:"test_count"`
	Tests            []ProofTest `json:"tests" doc:"Worst first."`
}

// ProofTest is a test that traces to a behaviour.
type ProofTest struct {
	TestRef
	Via trace.Via `json:"via" doc:"title, tag or coverage."`
}

// ListBehaviours searches the behaviours. They are in the order of the matrices,
// unless the query is one's ID, which finds that one alone.
func (s *Service) ListBehaviours(ctx context.Context, q BehaviourQuery) (*BehaviourList, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	matches := bitset.Full(len(v.behaviours))
	if exact := v.behaviour(strings.TrimSpace(q.Q)); exact != nil {
		matches = bitset.New(len(v.behaviours))
		matches.Add(exact.number)
	} else if err := v.search(ctx, q.Q, func(_ string, hits bitset.Set) { matches.Intersect(bitset.Gather(hits, v.behaviourDocuments)) }); err != nil {
		return nil, err
	}
	for kind, value := range map[string]string{"severity": q.Severity, "status": q.Status, "verdict": q.Verdict, "module": q.Module} {
		if value != "" {
			matches.Intersect(setOf(len(v.behaviours), v.behavioursWith[facet{kind, strings.ToLower(value)}]))
		}
	}
	list, err := paginate(v.behaviours, matches, q.Page, (*behaviour).key, (*behaviour).summary)
	return &BehaviourList{list, v.basis(), v.behaviourFacets["verdict"], v.behaviourFacets["severity"], v.behaviourFacets["status"]}, err
}

// InspectBehaviour returns one behaviour with its story and its proof.
func (s *Service) InspectBehaviour(ctx context.Context, q Lookup) (*BehaviourDetail, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	b := v.behaviour(q.ID)
	if b == nil {
		return nil, refuse(NotFound, "there is no behaviour %q; list_behaviours finds one by any of its words", q.ID)
	}
	return &BehaviourDetail{b.summary(), b.given, b.when, b.then, b.File, b.Line, v.proof(b, q.size())}, nil
}

// BehaviourProof returns the proof of one behaviour.
func (s *Service) BehaviourProof(ctx context.Context, q Lookup) (*Proof, error) {
	b, err := s.InspectBehaviour(ctx, q)
	if err != nil {
		return nil, err
	}
	return &b.Proof, nil
}

func (b *behaviour) key() string { return b.ID }

func (b *behaviour) summary() Behaviour {
	out := Behaviour{ID: b.ID, Title: b.Text, Verdict: b.Verdict, Severity: b.severity, Status: b.Status,
		Persona: b.persona, Goal: b.goal, Tests: len(b.Traces)}
	if len(b.Modules) > 0 {
		out.Module = b.Modules[0]
	}
	if w := b.Waiver; w != nil {
		out.Waiver = &Waiver{w.Reason, w.Owner, w.Expires.Format(time.DateOnly)}
	}
	return out
}

func (v reading) proof(b *behaviour, limit int) Proof {
	p := Proof{ID: b.ID, Verdict: b.Verdict, Remedy: b.Remedy(), Basis: v.basis(), LatestRun: v.latestProvingRun(b)}
	if b.Gap() && hasNeverRun(b.Requirement) {
		p.Remedy = strings.TrimSpace("A test of it is listed, and has no result. Run it. " + p.Remedy)
	}
	worstFirst := slices.Clone(b.Traces)
	slices.SortStableFunc(worstFirst, func(x, y trace.Trace) int { return cmp.Compare(urgency(y.Test.Status), urgency(x.Test.Status)) })
	bySuite := map[string][]ProofTest{}
	for _, t := range worstFirst {
		r := v.rowOf(t.Test)
		p.Counts.add(t.Test.Status)
		for _, suite := range r.suites {
			bySuite[suite] = append(bySuite[suite], ProofTest{r.ref(), t.Via})
		}
		if len(r.suites) == 0 && len(p.OtherTests) < limit {
			p.OtherTests = append(p.OtherTests, ProofTest{r.ref(), t.Via})
		}
	}
	for _, suite := range v.suites {
		if tests := bySuite[suite.ID]; len(tests) > 0 {
			p.Suites = append(p.Suites, ProofSuite{suite.ID, suite.Label, suite.EstimatedSeconds, suite.Blocked, len(tests), first(tests, limit)})
		}
	}
	return p
}

// urgency puts a pass below all else, even a test that never ran.
func urgency(status trace.Status) int {
	return slices.Index([]trace.Status{trace.Pass, "", trace.Skip, trace.Flaky, trace.Fail}, status)
}

func (v reading) latestProvingRun(b *behaviour) *Run {
	proved := map[uint32]bool{}
	for _, t := range b.Traces {
		for _, m := range results(v.ledger.marks(v.rowOf(t.Test).id), flakyWindow) {
			if sofar, ok := proved[m.run]; v.counts(v.ledger.runs[m.run], t.Test.Tier) {
				proved[m.run] = (sofar || !ok) && m.Outcome.Status() == trace.Pass
			}
		}
	}
	var latest *run
	for number, passed := range proved {
		if passed && (latest == nil || v.ledger.rank[number] > v.ledger.rank[latest.number]) {
			latest = v.ledger.runs[number]
		}
	}
	if latest == nil {
		return nil
	}
	return new(latest.summary())
}
