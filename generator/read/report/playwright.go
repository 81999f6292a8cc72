package report

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// playwrightRun is what Playwright's json reporter writes.
type playwrightRun struct {
	Config *struct {
		RootDir    string `json:"rootDir"`
		ConfigFile string `json:"configFile"`
		Version    string `json:"version"`
	} `json:"config"`
	Suites textfile.Stream[playwrightSuite] `json:"suites"`
	Errors []playwrightError                `json:"errors"`

	// early are the files that came before the configuration, which locates them.
	early []playwrightSuite
	// files are those that hold a test, and ran says whether any has a result.
	files map[string]bool
	ran   bool
}

type playwrightSuite struct {
	Title  string            `json:"title"`
	File   string            `json:"file"`
	Suites []playwrightSuite `json:"suites"`
	Specs  []struct {
		Title string           `json:"title"`
		File  string           `json:"file"`
		Tags  words            `json:"tags"`
		Tests []playwrightTest `json:"tests"`
	} `json:"specs"`
}

// playwrightTest is a spec in one project. Its results are its tries.
type playwrightTest struct {
	Project     string                 `json:"projectName"`
	Status      string                 `json:"status"`
	Expected    string                 `json:"expectedStatus"`
	Annotations []playwrightAnnotation `json:"annotations"`
	Results     []struct {
		Status      string                 `json:"status"`
		Start       moment                 `json:"startTime"`
		Duration    number                 `json:"duration"`
		Error       playwrightError        `json:"error"`
		Errors      []playwrightError      `json:"errors"`
		Annotations []playwrightAnnotation `json:"annotations"`
	} `json:"results"`
}

type playwrightAnnotation struct {
	Type        string `json:"type"`
	Description words  `json:"description"`
}

type playwrightError struct {
	Message  string `json:"message"`
	Stack    string `json:"stack"`
	Value    string `json:"value"`
	Location struct {
		File string `json:"file"`
	} `json:"location"`
}

func (e *playwrightError) text() string { return paragraphs(e.Value, e.Message, e.Stack) }

// playwright ends a run whose files have been read.
func (r *reader) playwright(run *playwrightRun) {
	r.begin("playwright", trace.TierBrowser)
	r.noteVersion("playwright", run.Config.Version)
	if run.Config.ConfigFile != "" {
		r.configDir = path.Dir(slashed(run.Config.ConfigFile))
	}
	for _, s := range run.early {
		r.playwrightFile(run, s)
	}
	for _, e := range run.Errors {
		// An error in a helper or in the global setup is the whole run's.
		file := run.locate(e.Location.File)
		if !run.files[file] && !strings.Contains(file, ".spec.") && !strings.Contains(file, ".test.") {
			file = ""
		}
		r.failOutside(file, "", e.text())
	}
	r.Listing = r.Listing || (!run.ran && len(run.files) > 0 && len(run.Errors) == 0)
}

// playwrightFile adds the tests of an outermost suite, which is their file. A spec's
// own file is where test() was called, which may be a helper.
func (r *reader) playwrightFile(run *playwrightRun, s playwrightSuite) {
	if run.Config == nil {
		run.early = append(run.early, s)
		return
	}
	r.begin("playwright", trace.TierBrowser)
	var groups []string
	if s.Title != "" && slashed(s.Title) != slashed(s.File) && !isFile(s.Title) {
		groups = []string{s.Title}
	}
	r.playwrightSuite(run, &s, s.File, groups, 0)
}

func (run *playwrightRun) locate(file string) string {
	file = slashed(file)
	if file == "" || isAbsolute(file) {
		return file
	}
	return path.Join(slashed(run.Config.RootDir), file)
}

func (r *reader) playwrightSuite(run *playwrightRun, s *playwrightSuite, file string, groups []string, depth int) {
	if depth > MaxDepth {
		r.refuse(errDepth)
		return
	}
	for _, spec := range s.Specs {
		located := run.locate(cmp.Or(file, spec.File))
		run.files[located] = true
		for i := range spec.Tests {
			t := r.playwrightTest(&spec.Tests[i], spec.Title)
			t.File = located
			t.Groups = slices.Clip(groups)
			t.SetTags(spec.Tags.tags())
			run.ran = run.ran || len(spec.Tests[i].Results) > 0
			r.add(t)
		}
	}
	for i := range s.Suites {
		inner := groups
		if title := s.Suites[i].Title; title != "" {
			inner = append(slices.Clip(groups), title)
		}
		r.playwrightSuite(run, &s.Suites[i], file, inner, depth+1)
	}
}

func (r *reader) playwrightTest(p *playwrightTest, title string) trace.Test {
	t := trace.Test{Title: title, Details: trace.Details{Project: p.Project}.OrNil()}
	annotations := p.Annotations
	last := trace.Skip
	failedBefore := false
	for _, result := range p.Results {
		failedBefore = failedBefore || last == trace.Fail
		last = r.knownStatus(result.Status, title)
		r.ranAt(result.Start.time)
		t.Duration = durationOf(result.Duration, time.Millisecond)
		annotations = append(annotations, result.Annotations...)
		if last == trace.Fail {
			t.SetFailure("")
			for _, e := range result.Errors {
				t.SetFailure(paragraphs(t.Failure(), e.text()))
			}
			t.SetFailure(cmp.Or(t.Failure(), result.Error.text(), "the test ended as "+result.Status))
		}
	}
	seen := map[trace.Annotation]bool{}
	for _, a := range annotations {
		annotation := trace.Annotation{Type: a.Type, Value: a.Description.String()}
		if !seen[annotation] {
			seen[annotation] = true
			t.SetAnnotations(append(t.Annotations(), annotation))
		}
	}
	// An interrupted test has the status "skipped", though it started.
	interrupted := len(p.Results) > 0 && p.Results[len(p.Results)-1].Status == "interrupted"
	switch {
	case p.Status == "unexpected" || interrupted:
		t.Status = trace.Fail
		t.SetFailure(cmp.Or(t.Failure(), "the test passed, and was expected to fail"))
	case p.Expected == "failed":
		t.Status = trace.Skip
	case p.Status == "expected" || p.Status == "":
		t.Status = last
		if failedBefore && last == trace.Pass {
			t.Status = trace.Flaky
		}
	default:
		t.Status = worst(last, r.knownStatus(p.Status, title))
	}
	return t
}
