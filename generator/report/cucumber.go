package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
)

// cucumberFeature is an element of Cucumber's JSON, which behave writes too.
type cucumberFeature struct {
	Keyword  string `json:"keyword"`
	Name     string `json:"name"`
	URI      string `json:"uri"`
	Location words  `json:"location"`
	Tags     words  `json:"tags"`
	Elements []struct {
		Type   string         `json:"type"`
		Name   string         `json:"name"`
		Tags   words          `json:"tags"`
		Status string         `json:"status"`
		Before []cucumberStep `json:"before"`
		Steps  []cucumberStep `json:"steps"`
		After  []cucumberStep `json:"after"`
	} `json:"elements"`
}

type cucumberStep struct {
	Hidden bool           `json:"hidden"`
	Before []cucumberStep `json:"before"`
	After  []cucumberStep `json:"after"`
	Result *struct {
		Status   string `json:"status"`
		Duration number `json:"duration"`
		Message  words  `json:"error_message"`
	} `json:"result"`
}

func (r *reader) cucumber(f *cucumberFeature) {
	r.begin("cucumber", trace.TierUnit)
	file := f.URI
	if file == "" {
		file, _, _ = strings.Cut(f.Location.String(), ":")
	}
	// A background's results belong to the scenario that follows it.
	var t trace.Test
	for _, e := range f.Elements {
		t.Title = e.Name
		stepped := false
		for _, step := range slices.Concat(e.Before, e.After) {
			r.cucumberStep(&t, step)
		}
		for _, step := range e.Steps {
			r.cucumberStep(&t, step)
			stepped = stepped || !step.Hidden
			if step.Result == nil && !step.Hidden && e.Type != "background" {
				t.Status = worst(t.Status, trace.Skip)
			}
		}
		if e.Type == "background" {
			continue
		}
		if e.Status != "" {
			t.Status = worst(t.Status, r.status(e.Status, e.Name))
		}
		if !stepped {
			t.Status = worst(t.Status, trace.Skip)
		}
		t.File, t.Tags = file, slices.Concat(f.Tags, e.Tags).tags()
		if f.Name != "" {
			t.Groups = []string{f.Name}
		}
		r.add(t)
		t = trace.Test{}
	}
	if t.Status == trace.Fail {
		r.broke(file, "", t.Failure)
	}
}

func (r *reader) cucumberStep(t *trace.Test, step cucumberStep) {
	for _, hook := range slices.Concat(step.Before, step.After) {
		r.cucumberStep(t, hook)
	}
	if step.Result == nil {
		return
	}
	status := r.status(step.Result.Status, t.Title)
	t.Status = worst(t.Status, status)
	t.Duration += span(step.Result.Duration, time.Nanosecond)
	if status == trace.Fail {
		t.Failure = paragraphs(t.Failure, cmp.Or(strings.Join(step.Result.Message, "\n"), "a step ended as "+step.Result.Status))
	}
}
