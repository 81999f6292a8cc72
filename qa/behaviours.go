package qa

import (
	"cmp"
	"context"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
)

// OnBranch chooses whose results count.
type OnBranch struct {
	Branch string `query:"branch" json:"branch,omitempty" maxLength:"255" doc:"Whose results count. @ is the work tree."`
}

// Lookup asks about one thing. Limit bounds each list in the answer.
type Lookup struct {
	reply.ByID
	OnBranch
	Limit int `query:"limit" minimum:"1" doc:"The most items in each list, up to 1000."`
}

func (q Lookup) Size() int { return reply.Page{Limit: q.Limit}.Size() }

// Basis says what the verdicts of an answer rest on.
type Basis struct {
	Branch   string `json:"branch" doc:"The branch whose results count. Committed evidence stands in for the rest."`
	WorkTree bool   `json:"work_tree,omitzero" doc:"Runs on its uncommitted changes count too."`
	Warning  string `json:"warning,omitempty" doc:"Why the answer may be out of date."`
}

// Behaviour is a requirement or a story of the project.
type Behaviour struct {
	ID         string           `json:"id"`
	Title      string           `json:"title" doc:"Its whole text, as Markdown."`
	Verdict    trace.Verdict    `json:"verdict"`
	Module     string           `json:"module,omitempty"`
	Severity   string           `json:"severity,omitempty"`
	Status     string           `json:"status,omitempty" doc:"The Status of its row, such as planned."`
	Persona    string           `json:"persona,omitempty"`
	Goal       string           `json:"goal,omitempty"`
	Tests      int              `json:"test_count"`
	StaleTests int              `json:"stale_test_count,omitzero" doc:"Files that they import changed since they ran."`
	Sources    []catalog.Source `json:"sources" doc:"Whose results the verdict rests on."`
	Waiver     *view.Waiver     `json:"waiver,omitzero" doc:"A waiver never changes the verdict."`
	Level      int              `json:"level,omitzero"`
	Parents    []string         `json:"parents"`
	Children   []string         `json:"children" doc:"The first 100."`
	ChildCount int              `json:"child_count,omitzero"`
	Orphan     bool             `json:"orphan,omitzero"`
}

// BehaviourQuery filters the behaviours.
type BehaviourQuery struct {
	Q        string `query:"q" doc:"Any words, or an ID. All must match."`
	Severity string `query:"severity"`
	Status   string `query:"status" doc:"The Status of its row, such as planned."`
	Verdict  string `query:"verdict" enum:"verified,failing,suspect,flaky,partial,skipped,untested,retired"`
	Module   string `query:"module"`
	Level    string `query:"level" doc:"1 is the top."`
	Parent   string `query:"parent" doc:"Only the children of this ID."`
	Under    string `query:"under" doc:"Only those below this ID, at any depth."`
	OnBranch
	reply.Page
}

// BehaviourList is a page of behaviours, with the values that it can be
// filtered by. Their counts are of the whole project.
type BehaviourList struct {
	reply.List[Behaviour]
	Basis
	Verdicts   []Facet `json:"verdicts"`
	Severities []Facet `json:"severities"`
	Statuses   []Facet `json:"statuses"`
	Levels     []Facet `json:"levels,omitempty"`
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

// Proof leads from a behaviour through suites to tests, those of the behaviours below it too.
type Proof struct {
	ID       string           `json:"id"`
	Verdict  trace.Verdict    `json:"verdict"`
	Sources  []catalog.Source `json:"sources" doc:"Whose results the verdict rests on."`
	Remedy   string           `json:"remedy,omitempty" doc:"Why it is not verified, and what would make it so."`
	Causes   []string         `json:"causes,omitempty" doc:"The worst gaps below it."`
	Parents  []Relative       `json:"parents,omitempty"`
	Children []Relative       `json:"children,omitempty"`
	Basis
	Counts     ledger.Counts `json:"counts"`
	Suites     []ProofSuite  `json:"suites"`
	OtherTests []ProofTest   `json:"other_tests" doc:"Its tests that no suite runs."`
	LatestRun  *Run          `json:"latest_proving_run,omitzero" doc:"The newest run in which its tests ran, and passed."`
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
	Via     trace.Via `json:"via" doc:"title, tag, comment or coverage."`
	Through string    `json:"through,omitempty" doc:"The behaviour below that it proves."`
}

// ListBehaviours searches the behaviours. They are in the order of the matrices,
// unless the query is one's ID, which finds that one alone.
func (s *Service) ListBehaviours(ctx context.Context, q BehaviourQuery) (*BehaviourList, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	matches, err := v.FindBehaviours(ctx, q.Q, catalog.Filter{
		"severity": {strings.ToLower(q.Severity)}, "status": {strings.ToLower(q.Status)},
		"verdict": {strings.ToLower(q.Verdict)}, "module": {strings.ToLower(q.Module)}, "level": {q.Level},
	})
	if err != nil {
		return nil, err
	}
	err = cmp.Or(v.keepRelatives(matches, q.Parent, v.ChildrenOf), v.keepRelatives(matches, q.Under, v.Under))
	if err != nil {
		return nil, err
	}
	list, err := reply.Paginate(v.Behaviours, matches, q.Page, behaviourID, v.summariseBehaviour)
	kinds := countFacets(v.BehavioursWith, nil)
	return &BehaviourList{
		List: list, Basis: v.basis, Verdicts: kinds["verdict"],
		Severities: lists.First(kinds["severity"], reply.DefaultLimit),
		Statuses:   lists.First(kinds["status"], reply.DefaultLimit),
		Levels:     lists.First(topFirst(kinds["level"]), reply.DefaultLimit),
	}, err
}

// InspectBehaviour returns one behaviour with its story and its proof.
func (s *Service) InspectBehaviour(ctx context.Context, q Lookup) (*BehaviourDetail, error) {
	v, err := s.read(ctx, q.Branch)
	if err != nil {
		return nil, err
	}
	b, err := v.behaviour(q.ID)
	if err != nil {
		return nil, err
	}
	return &BehaviourDetail{
		Behaviour: v.summariseBehaviour(b), Given: b.Given, When: b.When, Then: b.Then,
		File: b.File, Line: b.Line, Proof: v.proof(b, q.Size()),
	}, nil
}

// BehaviourProof returns the proof of one behaviour.
func (s *Service) BehaviourProof(ctx context.Context, q Lookup) (*Proof, error) {
	b, err := s.InspectBehaviour(ctx, q)
	if err != nil {
		return nil, err
	}
	return &b.Proof, nil
}

// behaviour finds the behaviour of an ID, or refuses the ID.
func (v reading) behaviour(id string) (*catalog.Behaviour, error) {
	b := v.Behaviour(id)
	if b == nil {
		return nil, reply.Refuse(reply.NotFound,
			"there is no behaviour %q; list_behaviours finds one by any of its words", id)
	}
	return b, nil
}

func behaviourID(b *catalog.Behaviour) string { return b.ID }

func (v reading) summariseBehaviour(b *catalog.Behaviour) Behaviour {
	return Behaviour{
		ID: b.ID, Title: b.FullText(), Verdict: b.Verdict, Module: b.Modules[0], Severity: b.Severity, Status: b.Status,
		Persona: b.Persona, Goal: b.Goal, Tests: len(b.Traces), Sources: v.SourcesOf(b), Waiver: view.WaiverOf(b.Waiver),
		Level: v.LevelOf(b), Parents: relativeIDs(b.Parents), Children: relativeIDs(b.Children),
		ChildCount: len(b.Children), Orphan: b.Orphan, StaleTests: v.stale.count(b),
	}
}

func (v reading) proof(b *catalog.Behaviour, limit int) Proof {
	p := Proof{
		ID: b.ID, Verdict: b.Verdict, Sources: v.SourcesOf(b), Remedy: b.Remedy(), Basis: v.basis,
		Causes:  view.Map(v.CauseOf(b).Deepest, view.ID),
		Parents: relatives(b.Parents, limit), Children: relatives(b.Children, limit),
	}
	evidence := b.Evidence()
	if r := v.LatestProvingRun(evidence); r != nil {
		p.LatestRun = new(summariseRun(r))
	}
	bySuite := map[string][]ProofTest{}
	for _, e := range lists.HighestFirst(evidence, func(e catalog.Evidence) int { return v.TestOf(e.Trace).Urgency() }) {
		t := v.TestOf(e.Trace)
		p.Counts.Add(t.Status())
		test := ProofTest{TestRef: v.referTo(t), Via: e.Via}
		if e.Of != b.Requirement {
			test.Through = e.Of.ID
		}
		for _, suite := range t.Suites {
			bySuite[suite] = append(bySuite[suite], test)
		}
		if len(t.Suites) == 0 && len(p.OtherTests) < limit {
			p.OtherTests = append(p.OtherTests, test)
		}
	}
	for _, s := range v.Suites {
		if tests := bySuite[s.ID]; len(tests) > 0 {
			p.Suites = append(p.Suites, ProofSuite{
				ID: s.ID, Label: s.Name(), EstimatedSeconds: s.EstimatedSeconds(), Blocked: s.Blocked,
				TestCount: len(tests), Tests: lists.First(tests, limit),
			})
		}
	}
	return p
}
