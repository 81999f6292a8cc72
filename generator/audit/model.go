package audit

import (
	"bufio"
	"io"
	"maps"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/textfile"
)

// modelFormat rises only if a field goes, or changes its meaning.
const modelFormat = 1

// model is what `export json` writes. The jsonschema tags are the descriptions
// of its published schema.
type model struct {
	Format int    `json:"format" jsonschema:"1. Later releases add fields, and raise this only if one goes or changes its meaning."`
	Title  string `json:"title" jsonschema:"The project's name."`
	Origin
	Totals       trace.Totals       `json:"totals" jsonschema:"How many requirements have each verdict."`
	Modules      []modelModule      `json:"modules"`
	Requirements []view.Export      `json:"requirements" jsonschema:"Each requirement once, retired ones too."`
	Undeclared   []modelUndeclared  `json:"undeclared" jsonschema:"IDs that tests name and no matrix declares. They are not counted."`
	Tests        []view.Test        `json:"tests"`
	Waivers      []*view.Waiver     `json:"waivers"`
	Acceptances  []trace.Acceptance `json:"acceptances" jsonschema:"The text that each requirement's evidence was taken or accepted for."`
	Log          []view.LogEntry    `json:"acceptance_log" jsonschema:"All that people accepted, by date."`
	Removals     []trace.Acceptance `json:"removals" jsonschema:"The accepted removals of the requirements that do not count."`
	Diagnostics  trace.Diagnostics  `json:"diagnostics" jsonschema:"The warnings."`
}

type modelModule struct {
	Name    string     `json:"module"`
	Title   string     `json:"title"`
	Counted bool       `json:"counted" jsonschema:"False for a planned module with no tests."`
	Matrix  string     `json:"matrix"`
	Runs    []modelRun `json:"runs" jsonschema:"Where each tier's stored results come from."`
}

type modelRun struct {
	Tier        string         `json:"tier"`
	GeneratedAt string         `json:"generated_at"`
	Commit      string         `json:"commit"`
	Dirty       bool           `json:"dirty"`
	URL         string         `json:"url" jsonschema:"The CI run."`
	Environment map[string]any `json:"environment"`
}

type modelUndeclared struct {
	ID     string          `json:"id"`
	Traces []view.TraceRef `json:"traces"`
}

// JSON writes the whole model, in the shape that Schema describes.
func JSON(w io.Writer, p *project.Project, opts Options) error {
	out := bufio.NewWriterSize(w, writeBuffer)
	if err := textfile.Indented(out, modelOf(p, opts)); err != nil {
		return err
	}
	return out.Flush()
}

func modelOf(p *project.Project, opts Options) model {
	m := model{
		Format: modelFormat, Title: p.Registry.SiteTitle, Origin: originOf(p, opts),
		Totals: trace.Tally(p.Requirements), Tests: view.Map(p.Tests, view.TestOf), Diagnostics: p.Diagnostics,
		Log: view.AcceptanceLog(p.Accepted), Removals: view.Removals(p.Model, p.Accepted),
	}
	index := make(view.TestIndex, len(p.Tests))
	for i, t := range p.Tests {
		index[t] = i
		if opts.FailureText {
			m.Tests[i].Failure = t.Failure()
		}
	}
	m.Requirements = view.Map(p.Requirements, index.Export)
	for _, r := range m.Requirements {
		for _, ref := range r.Traces {
			test := &m.Tests[ref.Test]
			test.Requirements = append(test.Requirements, r.ID)
		}
	}
	for _, r := range p.Undeclared {
		m.Undeclared = append(m.Undeclared, modelUndeclared{r.ID, view.Map(r.Traces, index.Ref)})
	}
	for _, module := range p.Modules {
		m.Modules = append(m.Modules, modelModule{
			Name: module.Name, Title: module.Title, Counted: module.Live, Matrix: module.SourceName(),
			Runs: runsOf(p, module),
		})
	}
	for _, waiver := range p.Waivers {
		m.Waivers = append(m.Waivers, view.WaiverOf(&waiver))
	}
	for _, id := range slices.Sorted(maps.Keys(p.Accepted.Requirements)) {
		m.Acceptances = append(m.Acceptances, p.Accepted.Requirements[id])
	}
	return m
}

// runsOf lists a run for each tier whose results come from the module's evidence set.
func runsOf(p *project.Project, m *project.Module) (runs []modelRun) {
	if m.Set == nil {
		return nil
	}
	for i := range m.Set.Tests {
		tier := m.Set.Tests[i].Tier
		if p.Given(tier) || slices.ContainsFunc(runs, func(r modelRun) bool { return r.Tier == tier }) {
			continue
		}
		from := m.Set.Of(tier)
		run := modelRun{
			Tier: tier, GeneratedAt: from.GeneratedAt,
			Commit: from.Commit, Dirty: from.Dirty, Environment: from.Environment,
		}
		if from.Run != nil {
			run.URL = from.Run.URL
		}
		runs = append(runs, run)
	}
	return runs
}
