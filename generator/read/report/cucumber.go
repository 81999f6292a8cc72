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
	Keyword  string            `json:"keyword"`
	Name     string            `json:"name"`
	URI      string            `json:"uri"`
	Location words             `json:"location"`
	Tags     words             `json:"tags"`
	Elements []cucumberElement `json:"elements"`
}

// cucumberElement is a scenario or a background. Only behave gives it a status and
// a location.
type cucumberElement struct {
	Type     string         `json:"type"`
	Name     string         `json:"name"`
	Tags     words          `json:"tags"`
	Status   string         `json:"status"`
	Location words          `json:"location"`
	Start    moment         `json:"start_timestamp"`
	Before   []cucumberStep `json:"before"`
	Steps    []cucumberStep `json:"steps"`
	After    []cucumberStep `json:"after"`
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

// cucumber adds the scenarios of a feature. Only behave gives the feature a status.
func (r *reader) cucumber(f *cucumberFeature, status string) {
	r.begin("cucumber", trace.TierUnit)
	file := f.URI
	if file == "" {
		file, _, _ = strings.Cut(f.Location.String(), ":")
	}
	scenarios, rest := r.cucumberScenarios(f)
	failed := false
	for _, t := range scenarios {
		t.File = file
		if f.Name != "" {
			t.Groups = []string{f.Name}
		}
		failed = failed || t.Status == trace.Fail
		r.add(t)
	}
	isOwnFailure := status == "hook_error" || status == "cleanup_error" || !failed && statusOf(status) == trace.Fail
	if rest.Status == trace.Fail {
		r.failOutside(file, "", rest.Failure())
	} else if isOwnFailure {
		r.failOutside(file, "", "the feature ended as "+status)
	}
}

// cucumberScenarios returns a feature's scenarios. A background's results belong to
// the scenario that follows it, and rest holds those that no scenario follows.
func (r *reader) cucumberScenarios(f *cucumberFeature) (scenarios []trace.Test, rest trace.Test) {
	var t trace.Test
	var lastLocation words
	for i := range f.Elements {
		e := &f.Elements[i]
		r.cucumberElement(&t, e)
		if e.Type == "background" {
			continue
		}
		if status := f.statusAt(i); status != "" {
			t.Status = worst(t.Status, r.knownStatus(status, e.Name))
		}
		t.SetTags(slices.Concat(f.Tags, e.Tags).tags())
		// behave writes each try of a scenario.
		if e.Location != nil && slices.Equal(e.Location, lastLocation) {
			last := &scenarios[len(scenarios)-1]
			last.Status = afterRetry(last.Status, t.Status)
			last.SetFailure(cmp.Or(t.Failure(), last.Failure()))
		} else {
			scenarios = append(scenarios, t)
		}
		lastLocation = e.Location
		t = trace.Test{}
	}
	return scenarios, t
}

// statusAt returns a scenario's own status. Where a rule's background follows the
// scenario, behave writes the status there.
func (f *cucumberFeature) statusAt(i int) string {
	if f.Elements[i].Status == "" && i+1 < len(f.Elements) && f.Elements[i+1].Type == "background" {
		return f.Elements[i+1].Status
	}
	return f.Elements[i].Status
}

// cucumberElement adds the results of an element's hooks and steps to t.
func (r *reader) cucumberElement(t *trace.Test, e *cucumberElement) {
	r.ranAt(e.Start.time)
	t.Title = e.Name
	for _, step := range slices.Concat(e.Before, e.After, e.Steps) {
		r.cucumberStep(t, step)
	}
	isOwn := func(step cucumberStep) bool { return !step.Hidden }
	neverRan := func(step cucumberStep) bool { return !step.Hidden && step.Result == nil }
	if e.Type != "background" && (!slices.ContainsFunc(e.Steps, isOwn) || slices.ContainsFunc(e.Steps, neverRan)) {
		t.Status = worst(t.Status, trace.Skip)
	}
}

func (r *reader) cucumberStep(t *trace.Test, step cucumberStep) {
	for _, hook := range slices.Concat(step.Before, step.After) {
		r.cucumberStep(t, hook)
	}
	if step.Result == nil {
		return
	}
	status := r.knownStatus(step.Result.Status, t.Title)
	t.Status = worst(t.Status, status)
	t.Duration += durationOf(step.Result.Duration, time.Nanosecond)
	if status == trace.Fail {
		message := cmp.Or(strings.Join(step.Result.Message, "\n"), "a step ended as "+step.Result.Status)
		t.SetFailure(paragraphs(t.Failure(), message))
	}
}
