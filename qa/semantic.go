package qa

import (
	"cmp"
	"context"
	"slices"

	"github.com/provedby/provedby/generator/registry"
	"github.com/provedby/provedby/generator/trace"
)

// declaredModule is the module of the behaviours that no file declares.
const declaredModule = "semantic-index"

// SemanticIndex is the behaviours and suites that a program declares, beside
// those of the project's files. It is stored as it stands.
type SemanticIndex struct {
	Source     string              `json:"source,omitempty" maxLength:"200" doc:"Who declares them. A post replaces all that its source declared before."`
	Behaviours []DeclaredBehaviour `json:"behaviours,omitempty"`
	Suites     []DeclaredSuite     `json:"suites,omitempty" maxItems:"200"`
}

// DeclaredBehaviour gets its verdict as a row of a matrix does.
type DeclaredBehaviour struct {
	ID       string   `json:"id" pattern:"^[A-Za-z0-9][A-Za-z0-9._-]*$" maxLength:"100"`
	Title    string   `json:"title" minLength:"1" maxLength:"10000"`
	Persona  string   `json:"persona,omitempty" maxLength:"1000"`
	Goal     string   `json:"goal,omitempty" maxLength:"1000"`
	Severity string   `json:"severity,omitempty" maxLength:"100"`
	Status   string   `json:"status,omitempty" maxLength:"100"`
	Given    string   `json:"given,omitempty" maxLength:"10000"`
	When     string   `json:"when,omitempty" maxLength:"10000"`
	Then     string   `json:"then,omitempty" maxLength:"10000"`
	TestIDs  []string `json:"test_ids,omitempty" doc:"Tests that prove it, beside those that name its ID."`
}

// DeclaredSuite groups tests. It has no job, since only the registry can add to
// what may be dispatched.
type DeclaredSuite struct {
	ID     string   `json:"id" pattern:"^[A-Za-z0-9][A-Za-z0-9._-]*$" maxLength:"100"`
	Label  string   `json:"label,omitempty" maxLength:"200"`
	Intent string   `json:"intent,omitempty" maxLength:"1000"`
	Tier   string   `json:"tier,omitempty" maxLength:"100"`
	Paths  []string `json:"paths,omitempty" maxItems:"100" doc:"Globs of its test files."`
	Tags   []string `json:"tags,omitempty" maxItems:"100"`
}

// Indexed says what a semantic index added.
type Indexed struct {
	Behaviours int      `json:"behaviours"`
	Suites     int      `json:"suites"`
	Overridden []string `json:"overridden" doc:"The IDs that the project's files declare too. The files win."`
}

// PutSemanticIndex replaces all that one source has declared.
func (s *Service) PutSemanticIndex(ctx context.Context, index SemanticIndex) (*Indexed, error) {
	p, out := s.Project(), &Indexed{Behaviours: len(index.Behaviours), Suites: len(index.Suites)}
	seen := map[facet]bool{}
	var err error
	check := func(kind, id string, inFiles bool) {
		if seen[facet{kind, id}] {
			err = refuse(InvalidRequest, "the %s %s is declared twice; give one of the two a new ID", kind, id)
		}
		if seen[facet{kind, id}] = true; inFiles {
			out.Overridden = append(out.Overridden, id)
		}
	}
	for _, b := range index.Behaviours {
		_, inFiles := p.Declared.Index(b.ID)
		check("behaviour", b.ID, inFiles)
	}
	for _, suite := range index.Suites {
		check("suite", suite.ID, suiteOf(p.Registry, suite.ID) != nil)
	}
	if err != nil {
		return nil, err
	}
	return out, s.update(ctx, func(next *snapshot) error {
		if err := s.store.Declare(ctx, cmp.Or(index.Source, "default"), index); err != nil {
			return err
		}
		return s.catchUp(ctx, next)
	})
}

func suiteOf(r *registry.Registry, id string) *registry.Suite {
	if i := slices.IndexFunc(r.Suites, func(s registry.Suite) bool { return s.ID == id }); i >= 0 {
		return &r.Suites[i]
	}
	return nil
}

func withDeclaredSuites(r *registry.Registry, declared []SemanticIndex) *registry.Registry {
	all := *r
	for _, index := range declared {
		for _, s := range index.Suites {
			if suiteOf(&all, s.ID) == nil {
				all.Suites = append(slices.Clip(all.Suites), registry.Suite{ID: s.ID, Label: s.Label, Intent: s.Intent, Tier: s.Tier, Tests: s.Paths, Tags: s.Tags})
			}
		}
	}
	return &all
}

// declaredBehaviours lists those that neither the files nor an earlier source has.
func declaredBehaviours(snap *snapshot) (list []*DeclaredBehaviour) {
	seen := map[string]bool{}
	for _, index := range snap.declared {
		for i, b := range index.Behaviours {
			if _, inFiles := snap.project.Declared.Index(b.ID); !inFiles && !seen[b.ID] {
				seen[b.ID], list = true, append(list, &index.Behaviours[i])
			}
		}
	}
	return list
}

// declaredLinks lists the declared behaviours of each test, by its ID.
func declaredLinks(snap *snapshot) map[string][]string {
	links := map[string][]string{}
	for _, b := range declaredBehaviours(snap) {
		for _, id := range b.TestIDs {
			links[id] = append(links[id], b.ID)
		}
	}
	return links
}

// linkDeclared traces the declared behaviours. The project's own IDs resolve,
// and are in no module, so that they are not traced twice.
func linkDeclared(snap *snapshot, tests []*trace.Test) []*trace.Requirement {
	declared := declaredBehaviours(snap)
	if len(declared) == 0 {
		return nil
	}
	all := mapped(snap.project.Requirements, func(r *trace.Requirement) trace.Requirement { return trace.Requirement{ID: r.ID} })
	for _, b := range declared {
		all = append(all, trace.Requirement{ID: b.ID, Text: b.Title, Status: b.Status, Modules: []string{declaredModule}, Columns: []trace.Column{
			{Name: "Persona", Value: b.Persona}, {Name: "Goal", Value: b.Goal}, {Name: "Severity", Value: b.Severity},
			{Name: "Given", Value: b.Given}, {Name: "When", Value: b.When}, {Name: "Then", Value: b.Then}}})
	}
	ids := trace.Declare(mapped(all, func(r trace.Requirement) string { return r.ID }))
	// A failure outside any test names only what the files declared when it was stored.
	outside := map[place]*trace.Test{}
	for _, t := range tests {
		if t.Outside {
			outside[place{t.Tier, t.File}] = t
		}
	}
	for _, t := range tests {
		if failure := cmp.Or(outside[place{t.Tier, t.File}], outside[place{t.Tier, ""}]); failure != nil && !t.Outside {
			failure.IDs = append(slices.Clip(failure.IDs), ids.Named(t)...)
		}
	}
	return trace.Link(trace.Input{Requirements: all, Declared: ids, Tests: tests}).Requirements
}
