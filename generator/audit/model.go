package audit

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// modelFormat rises only if a field goes, or changes its meaning.
const modelFormat = 1

// model is what `export json` writes. The jsonschema tags are the descriptions
// of its published schema.
type model struct {
	Format int    `json:"format" jsonschema:"1. Later releases add fields, and raise this only if one goes or changes its meaning."`
	Title  string `json:"title" jsonschema:"The project's name."`
	Source
	Totals       trace.Totals       `json:"totals" jsonschema:"How many requirements have each verdict."`
	Modules      []modelModule      `json:"modules"`
	Requirements []modelRequirement `json:"requirements" jsonschema:"Each requirement once, retired ones too."`
	Undeclared   []modelUndeclared  `json:"undeclared" jsonschema:"IDs that tests name and no matrix declares. They are not counted."`
	Tests        []modelTest        `json:"tests"`
	Waivers      []modelWaiver      `json:"waivers"`
	Acceptances  []trace.Acceptance `json:"acceptances" jsonschema:"The text that each requirement's evidence was taken or accepted for."`
	Diagnostics  trace.Diagnostics  `json:"diagnostics" jsonschema:"The warnings."`
}

// Source says what an export was made from.
type Source struct {
	Provedby string `json:"provedby" jsonschema:"The version that wrote it."`
	Commit   string `json:"commit" jsonschema:"The commit that was checked out, or empty outside git."`
	Dirty    bool   `json:"dirty" jsonschema:"Whether the tree had uncommitted changes."`
	Results  string `json:"results" jsonschema:"Whether the results are stored evidence, given reports or both."`
}

func sourceOf(p *project.Project, opts Options) Source {
	return Source{opts.Version, opts.Tree.Commit, opts.Tree.Dirty(), p.ResultsFrom()}
}

// Checkout says the commit and the state of the tree in a few words.
func (s Source) Checkout() string {
	switch {
	case s.Commit == "":
		return "not recorded"
	case s.Dirty:
		return s.Commit + ", with uncommitted changes"
	default:
		return s.Commit
	}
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

type modelRequirement struct {
	ID      string            `json:"id"`
	Text    string            `json:"text" jsonschema:"Its statement in Markdown, less the steps, which are the columns Given, When and Then."`
	Verdict trace.Verdict     `json:"verdict"`
	Modules []string          `json:"modules"`
	File    string            `json:"file"`
	Line    int               `json:"line" jsonschema:"0 in an extract."`
	Columns map[string]string `json:"columns" jsonschema:"The cells of its row but for its ID and main text, by header."`
	Waived  bool              `json:"waived" jsonschema:"Whether it has a waiver, expired or not."`
	Remedy  string            `json:"remedy" jsonschema:"What would make it verified."`
	Traces  []modelTrace      `json:"traces"`
}

type modelUndeclared struct {
	ID     string       `json:"id"`
	Traces []modelTrace `json:"traces"`
}

type modelTrace struct {
	Test int       `json:"test" jsonschema:"The test's place in tests, from 0."`
	Via  trace.Via `json:"via"`
	Row  string    `json:"row,omitempty" jsonschema:"The file and line of the coverage row that makes the trace."`
}

type modelTest struct {
	Tier         string       `json:"tier"`
	Title        string       `json:"title" jsonschema:"The title, less what stands in groups."`
	Status       trace.Status `json:"status"`
	NotRun       bool         `json:"not_run,omitzero" jsonschema:"It is known of and has no result. Its status is skip."`
	Requirements []string     `json:"requirements" jsonschema:"The IDs of the requirements that it traces to."`
	Modules      []string     `json:"modules" jsonschema:"Empty for shared scaffold."`
	Groups       []string     `json:"groups,omitempty"`
	File         string       `json:"file,omitempty"`
	Tags         []string     `json:"tags,omitempty"`
	Issues       []int        `json:"issues,omitempty"`
	Screenshots  []string     `json:"screenshots,omitempty"`
	Artifacts    []string     `json:"artifacts,omitempty"`
	Outside      bool         `json:"outside,omitzero" jsonschema:"A load, build, hook or crash failure, which is no test's own."`
	ReviewedBy   string       `json:"reviewed_by,omitempty"`
	ReviewedAt   string       `json:"reviewed_at,omitempty"`
	Chain        *trace.Chain `json:"traceability,omitzero" jsonschema:"The chain from datasets to a document, as the evidence set has it."`
	Failure      string       `json:"failure,omitempty" jsonschema:"Only under --failure-text."`
}

type modelWaiver struct {
	ID      string `json:"id"`
	Reason  string `json:"reason"`
	Owner   string `json:"owner"`
	Expires string `json:"expires" jsonschema:"The last day on which it holds, as YYYY-MM-DD."`
}

// JSON writes the whole model, in the shape that Schema describes.
func JSON(w io.Writer, p *project.Project, opts Options) error {
	m := model{
		Format: modelFormat, Title: p.Registry.SiteTitle, Source: sourceOf(p, opts), Totals: trace.Tally(p.Requirements), Diagnostics: p.Diagnostics,
		Requirements: make([]modelRequirement, len(p.Requirements)), Tests: make([]modelTest, len(p.Tests)),
	}
	places := make(map[*trace.Test]int, len(p.Tests))
	for i, t := range p.Tests {
		places[t], m.Tests[i] = i, testOf(t, opts)
	}
	tracesOf := func(r *trace.Requirement) []modelTrace {
		traces := make([]modelTrace, len(r.Traces))
		for i, tr := range r.Traces {
			if traces[i] = (modelTrace{Test: places[tr.Test], Via: tr.Via}); tr.Row != nil {
				traces[i].Row = fmt.Sprintf("%s:%d", tr.Row.File, tr.Row.Line)
			}
		}
		return traces
	}
	for i, r := range p.Requirements {
		columns := make(map[string]string, len(r.Columns))
		for _, c := range r.Columns {
			columns[c.Name] = c.Value
		}
		m.Requirements[i] = modelRequirement{
			r.ID, r.FullText(), r.Verdict, r.Modules, r.File, r.Line, columns, r.Waiver != nil, r.Remedy(), tracesOf(r),
		}
		for _, tr := range m.Requirements[i].Traces {
			m.Tests[tr.Test].Requirements = append(m.Tests[tr.Test].Requirements, r.ID)
		}
	}
	for _, r := range p.Undeclared {
		m.Undeclared = append(m.Undeclared, modelUndeclared{r.ID, tracesOf(r)})
	}
	for _, module := range p.Modules {
		m.Modules = append(m.Modules, modelModule{module.Name, module.Title, module.Live, module.Module.Matrix, runsOf(p, module)})
	}
	for _, waiver := range p.Waivers {
		m.Waivers = append(m.Waivers, modelWaiver{waiver.ID, waiver.Reason, waiver.Owner, waiver.Expires.Format(time.DateOnly)})
	}
	for _, id := range slices.Sorted(maps.Keys(p.Accepted.Requirements)) {
		m.Acceptances = append(m.Acceptances, p.Accepted.Requirements[id])
	}
	out := bufio.NewWriterSize(w, 1<<16)
	if err := textfile.Indented(out, m); err != nil {
		return err
	}
	return out.Flush()
}

func testOf(t *trace.Test, opts Options) modelTest {
	test := modelTest{
		Tier: t.Tier, Title: t.Title, Status: t.Status, NotRun: t.NotRun,
		Modules: t.Modules, Groups: t.Groups, File: t.File, Tags: t.Tags,
		Issues: trace.IssueRefs(t), Screenshots: t.Screenshots, Artifacts: t.Artifacts, Outside: t.Outside, Chain: t.Chain,
	}
	if t.Review != nil {
		test.ReviewedBy, test.ReviewedAt = t.Review.By, t.Review.At
	}
	if opts.FailureText {
		test.Failure = t.Failure
	}
	return test
}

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
		run := modelRun{Tier: tier, GeneratedAt: from.GeneratedAt, Commit: from.Commit, Dirty: from.Dirty, Environment: from.Environment}
		if from.Run != nil {
			run.URL = from.Run.URL
		}
		runs = append(runs, run)
	}
	return runs
}

// Schema returns the JSON Schema of what JSON writes, generated from the Go types.
func Schema() ([]byte, error) {
	root, err := jsonschema.For[model](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[trace.Verdict]():  oneOf(trace.Verdicts...),
		reflect.TypeFor[trace.Status]():   oneOf(trace.Statuses...),
		reflect.TypeFor[trace.Via]():      oneOf(trace.ViaTitle, trace.ViaTag, trace.ViaCoverage),
		reflect.TypeFor[trace.Severity](): oneOf(trace.Warning),
		reflect.TypeFor[trace.Chain]():    {Type: "object"},
	}})
	if err != nil {
		return nil, err
	}
	refine(root)
	root.Schema, root.Title = "https://json-schema.org/draft/2020-12/schema", "provedby model"
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

func oneOf[T ~string](values ...T) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "string"}
	for _, v := range values {
		s.Enum = append(s.Enum, string(v))
	}
	return s
}

// refine says that nothing is null, and leaves room for the fields of later releases.
func refine(s *jsonschema.Schema) {
	if len(s.Types) == 2 {
		s.Type, s.Types = s.Types[1], nil
	}
	if s.Properties != nil {
		s.AdditionalProperties = nil
	}
	for _, property := range s.Properties {
		refine(property)
	}
	if s.Items != nil {
		refine(s.Items)
	}
}
