package audit

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"

	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// recordedReport is a given report as a bundle holds it: what was read from it.
// The file itself is left out, since its logs and properties can hold secrets.
type recordedReport struct {
	Name        string            `json:"name"`
	Format      string            `json:"format"`
	Tier        string            `json:"tier"`
	Environment map[string]string `json:"environment,omitempty"`
	Tests       []recordedTest    `json:"tests"`
	Errors      []report.Error    `json:"errors"`
}

type recordedTest struct {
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
	// Project and Annotated bear on which stored result the test replaces, and on what it takes over from it.
	Project   string `json:"project,omitempty"`
	Annotated bool   `json:"annotated,omitzero"`
}

// encodeReport records a report whose files have been made relative to the project.
func encodeReport(r *report.Report, declared *trace.Declared, failureText bool) ([]byte, error) {
	recorded := recordedReport{Name: path.Base(r.Name), Format: r.Format, Tier: r.Tier, Environment: r.Environment, Tests: make([]recordedTest, len(r.Tests))}
	for i := range r.Tests {
		t := &r.Tests[i]
		recorded.Tests[i] = recordedTest{
			Title: t.Title, Status: t.Status, Groups: t.Groups, Parts: t.Parts, File: t.File, Tags: t.Tags,
			IDs: t.IDs, Issues: t.Issues, Chain: t.Chain, Outside: t.Outside, Project: t.Project,
		}
		if len(t.Annotations) > 0 {
			recorded.Tests[i].Annotated = true
			recorded.Tests[i].IDs = declared.Named(t)
		}
		if failureText {
			recorded.Tests[i].Failure = t.Failure
		}
	}
	for _, e := range r.Errors {
		if !failureText {
			e.Message = ""
		}
		recorded.Errors = append(recorded.Errors, e)
	}
	var out bytes.Buffer
	err := textfile.Indented(&out, recorded)
	return out.Bytes(), err
}

// decodeReport reads a recorded report, by its name in the bundle. Its format is
// not the original's, which would have its classes looked up in source files again.
func decodeReport(name string, data []byte) (*report.Report, error) {
	var recorded recordedReport
	if err := textfile.JSON(data, &recorded); err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	r := &report.Report{
		Name: recorded.Name, Format: "recorded", Tier: recorded.Tier, Environment: recorded.Environment, Errors: recorded.Errors,
		Tests: make([]trace.Test, len(recorded.Tests)),
	}
	for i, t := range recorded.Tests {
		if !t.Status.Valid() {
			return nil, fmt.Errorf("read %s: %q is no status of a test", name, t.Status)
		}
		r.Tests[i] = trace.Test{
			Tier: r.Tier, Title: t.Title, Status: t.Status, Groups: t.Groups, Parts: t.Parts, File: t.File, Tags: t.Tags,
			IDs: t.IDs, Issues: t.Issues, Chain: t.Chain, Outside: t.Outside, Failure: t.Failure, Project: t.Project,
		}
		if t.Annotated {
			r.Tests[i].Annotations = []trace.Annotation{{}} // what they said is left out
		}
	}
	return r, nil
}
