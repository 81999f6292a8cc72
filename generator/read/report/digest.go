package report

import (
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// Digest is what reports hold, in a third of the memory of their tests.
type Digest struct {
	// Format lists the formats, with commas between them.
	Format string `json:"format"`
	// Time is the earliest of the reports' own times.
	Time     time.Time         `json:"time,omitzero"`
	Tests    []*Line           `json:"tests"`
	Errors   []Error           `json:"errors"`
	Warnings trace.Diagnostics `json:"-"`
}

// Line is a test in a Digest.
type Line struct {
	Title  string       `json:"title"`
	File   string       `json:"file"`
	Status trace.Status `json:"status"`
	Groups []string     `json:"groups,omitempty"`
	// Detail is nil for most tests.
	*Detail
}

// Detail is what only some tests have.
type Detail struct {
	Tags        []string `json:"tags,omitempty"`
	Annotations []Note   `json:"annotations,omitempty"`
	Failure     string   `json:"failure,omitempty"`
}

// Note is an annotation, a property or an attribute.
type Note struct {
	Type  string `json:"type"`
	Value string `json:"value"`
}

func lineOf(t *trace.Test) *Line {
	line := &Line{Title: t.Title, File: t.File, Status: t.Status, Groups: t.Groups}
	if len(t.Tags()) > 0 || len(t.Annotations()) > 0 || t.Failure() != "" {
		line.Detail = &Detail{Tags: t.Tags(), Failure: t.Failure()}
		for _, a := range t.Annotations() {
			line.Annotations = append(line.Annotations, Note(a))
		}
	}
	return line
}

// FullTitle is the title with all of its enclosing groups.
func (l *Line) FullTitle() string {
	t := trace.Test{Title: l.Title, Groups: l.Groups}
	return t.FullTitle()
}

// Summarize reads the reports that Load would. A file that dir has is given
// from there, and any other as the runner wrote it.
func Summarize(dir string, args []string) (*Digest, error) {
	files, faults := Expand(dir, args)
	reports := make([]*Report, len(files))
	lines := make([][]*Line, len(files))
	errs := make([]error, len(files))
	parallel.For(len(files), func(i int) {
		reports[i], errs[i] = files[i].Scan(func(t *trace.Test) { lines[i] = append(lines[i], lineOf(t)) })
	})
	d := &Digest{Tests: slices.Concat(lines...)}
	here := newTree(os.DirFS(dir))
	for _, line := range d.Tests {
		line.File = here.shorten(line.File)
	}
	var formats []string
	for i, r := range reports {
		if more, failed := errors.AsType[trace.Diagnostics](errs[i]); failed {
			faults = append(faults, more...)
			continue
		}
		if r.Listing {
			d.Warnings.Warnf("listing", r.Name, 0,
				"none of the tests in this report was run, as in a listing; give the report of a run")
		}
		for _, e := range r.Errors {
			e.File = here.shorten(e.File)
			d.Errors = append(d.Errors, e)
		}
		formats = append(formats, r.Format)
		d.Time = earlier(d.Time, r.Time)
	}
	slices.Sort(formats)
	d.Format = strings.Join(slices.Compact(formats), ",")
	return d, faults.Err()
}
