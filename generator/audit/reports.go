package audit

import (
	"fmt"
	"io/fs"
	"path"
	"time"

	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/textfile"
)

// bundledReport is a given report as a bundle holds it: what was read from it.
// The file itself is left out, since its logs and properties can hold secrets.
type bundledReport struct {
	Name        string            `json:"name"`
	Format      string            `json:"format"`
	Tier        string            `json:"tier"`
	Time        time.Time         `json:"time,omitzero"`
	Environment map[string]string `json:"environment,omitempty"`
	Tests       []bundledTest     `json:"tests"`
	Errors      []report.Error    `json:"errors"`
}

type bundledTest struct {
	Title  string       `json:"title"`
	Status trace.Status `json:"status"`
	Groups []string     `json:"groups,omitempty"`
	Parts  []string     `json:"parts,omitempty"`
	File   string       `json:"file,omitempty"`
	Tags   []string     `json:"tags,omitempty"`
	// IDs stand in for the annotations that named them.
	IDs     []string     `json:"ids,omitempty"`
	Issues  []int        `json:"issues,omitempty"`
	Chain   *trace.Chain `json:"traceability,omitzero"`
	Outside bool         `json:"outside,omitzero"`
	Failure string       `json:"failure,omitempty"`
	// Project and Annotated decide which stored result the test replaces, and what it keeps of that one.
	Project   string `json:"project,omitempty"`
	Annotated bool   `json:"annotated,omitzero"`
}

// bundledReportOf takes a report whose files have been made relative to the project.
func bundledReportOf(r *report.Report, declared *trace.Declared, failureText bool) bundledReport {
	bundled := bundledReport{
		Name: path.Base(r.Name), Format: r.Format, Tier: r.Tier, Time: r.Time, Environment: r.Environment,
	}
	bundled.Tests = view.Map(r.Tests, func(t trace.Test) bundledTest {
		test := bundledTest{
			Title: t.Title, Status: t.Status, Groups: t.Groups, Parts: t.Parts(), File: t.File, Tags: t.Tags(),
			IDs: t.IDs, Issues: t.Issues, Chain: t.Chain(), Outside: t.Outside, Project: t.Project(),
		}
		if len(t.Annotations()) > 0 {
			test.Annotated = true
			t.SetClaims(nil) // the recipe has those
			test.IDs = declared.Cited(&t)
		}
		if failureText {
			test.Failure = t.Failure()
		}
		return test
	})
	for _, e := range r.Errors {
		if !failureText {
			e.Message = ""
		}
		bundled.Errors = append(bundled.Errors, e)
	}
	return bundled
}

// readReport reads a report of a bundle.
func readReport(bundle fs.FS, name string) (*report.Report, error) {
	data, err := textfile.Bytes(bundle, name)
	if err != nil {
		return nil, err
	}
	var bundled bundledReport
	if err := textfile.JSON(data, &bundled); err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	r := &report.Report{
		// With the format that it had, its classes would be looked up in test files, which a bundle lacks.
		Format: "recorded",
		Name:   bundled.Name, Tier: bundled.Tier, Environment: bundled.Environment, Errors: bundled.Errors,
		Time: bundled.Time, Tests: make([]trace.Test, len(bundled.Tests)),
	}
	for i, t := range bundled.Tests {
		if !t.Status.Valid() {
			return nil, fmt.Errorf("read %s: %q is no status of a test", name, t.Status)
		}
		r.Tests[i] = trace.Test{
			Tier: r.Tier, Title: t.Title, Status: t.Status, Groups: t.Groups,
			File: t.File, IDs: t.IDs, Issues: t.Issues,
			Outside: t.Outside,
			Details: trace.Details{Parts: t.Parts, Tags: t.Tags, Chain: t.Chain, Failure: t.Failure, Project: t.Project}.OrNil(),
		}
		if t.Annotated {
			r.Tests[i].SetAnnotations([]trace.Annotation{{}}) // what they said is left out
		}
	}
	return r, nil
}
