package catalog

import (
	"slices"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa/internal/lists"
)

// declaredModule is the module of the behaviours that no file declares.
const declaredModule = "semantic-index"

// SemanticIndex is the behaviours and suites that a program declares, beside
// those of the project's files. It is stored as it stands.
type SemanticIndex struct {
	Source     string              `json:"source,omitempty" maxLength:"200" doc:"A post replaces its source's last."`
	Behaviours []DeclaredBehaviour `json:"behaviours,omitempty"`
	Suites     []DeclaredSuite     `json:"suites,omitempty" maxItems:"200"`
}

// DeclaredBehaviour gets its verdict as a row of a matrix does.
type DeclaredBehaviour struct {
	ID       string   `json:"id" pattern:"^#?[A-Za-z0-9]( ?[A-Za-z0-9._~/#-])*$" maxLength:"100"`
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

// declare adds the suites and behaviours that neither the files nor an earlier source has.
func (c *Catalog) declare(declared []SemanticIndex) {
	c.Project = c.files
	c.Registry = new(*c.files.Registry)
	c.links = map[string][]string{}
	var requirements []trace.Requirement
	seen := map[string]bool{}
	for _, index := range declared {
		for _, s := range index.Suites {
			if SuiteOf(c.Registry, s.ID) == nil {
				suite := registry.Suite{ID: s.ID, Label: s.Label, Intent: s.Intent, Tier: s.Tier, Tests: s.Paths, Tags: s.Tags}
				c.Registry.Suites = append(slices.Clip(c.Registry.Suites), suite)
			}
		}
		for _, b := range index.Behaviours {
			if _, inFiles := c.files.Declared.Index(b.ID); inFiles || seen[b.ID] {
				continue
			}
			seen[b.ID] = true
			requirements = append(requirements, b.requirement())
			for _, id := range b.TestIDs {
				c.links[id] = append(c.links[id], b.ID)
			}
		}
	}
	if len(requirements) > 0 {
		c.Project = c.files.WithModule(declaredModule, requirements)
	}
}

func (b *DeclaredBehaviour) requirement() trace.Requirement {
	columns := []trace.Column{
		{Name: "Persona", Value: b.Persona}, {Name: "Goal", Value: b.Goal}, {Name: "Severity", Value: b.Severity},
		{Name: "Given", Value: b.Given}, {Name: "When", Value: b.When}, {Name: "Then", Value: b.Then},
	}
	columns = lists.Without(columns, func(c trace.Column) bool { return c.Value == "" })
	return trace.Requirement{ID: b.ID, Text: b.Title, Status: b.Status, Columns: columns}
}
