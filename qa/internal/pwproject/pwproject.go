// Package pwproject carries the Playwright project of each test from a report to
// the store. Evidence needs none, since it is written from whole runs; the
// service gets chromium's results in one run and firefox's in the next.
package pwproject

import (
	"io"
	"regexp"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/provedby/provedby/generator/report"
	"github.com/provedby/provedby/generator/trace"
)

// annotation is the type that holds a project between Mark and Take.
const annotation = "provedby:project"

// names finds no text inside a JSON string, where the quotes would be escaped.
var names = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"projectName"\s*:\s*("(?:[^"\\]|\\.)*")`) })

// Mark notes on each test of a Playwright report its project, which the report's
// text has in the tests' order. It leaves alone a report with a test in none.
func Mark(r *report.Report, text io.Reader) {
	if r.Format != "playwright" {
		return
	}
	data, err := io.ReadAll(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	found := names().FindAllSubmatch(data, -1)
	if err != nil || len(found) != len(r.Tests) {
		return
	}
	projects := make([]string, len(found))
	for i, match := range found {
		if json.Unmarshal(match[1], &projects[i]) != nil || projects[i] == "" {
			return
		}
	}
	for i, project := range projects {
		t := &r.Tests[i]
		t.Annotations = append(slices.Clip(t.Annotations), trace.Annotation{Type: annotation, Value: project})
	}
}

// Take removes the marks, which could be read as IDs, and returns what they say.
func Take(reports []*report.Report) map[*trace.Test]string {
	projects := map[*trace.Test]string{}
	for _, r := range reports {
		for i := range r.Tests {
			t := &r.Tests[i]
			if last := len(t.Annotations) - 1; last >= 0 && t.Annotations[last].Type == annotation {
				projects[t], t.Annotations = t.Annotations[last].Value, t.Annotations[:last]
			}
		}
	}
	return projects
}
