package report

import (
	"path"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// ctrfResults is the body of a Common Test Report Format document.
type ctrfResults struct {
	Tool struct {
		Name    string `json:"name"`
		Version words  `json:"version"`
	} `json:"tool"`
	Summary struct {
		Start moment `json:"start"`
	} `json:"summary"`
	Tests textfile.Stream[ctrfTest] `json:"tests"`
}

type ctrfTest struct {
	Name      string           `json:"name"`
	Status    string           `json:"status"`
	RawStatus string           `json:"rawStatus"`
	Suite     words            `json:"suite"`
	File      string           `json:"filePath"`
	Duration  number           `json:"duration"`
	Message   string           `json:"message"`
	Trace     string           `json:"trace"`
	Tags      words            `json:"tags"`
	Labels    map[string]words `json:"labels"`
	Flaky     bool             `json:"flaky"`
	Retries   number           `json:"retries"`
	Attempts  []struct {
		Status  string `json:"status"`
		Message string `json:"message"`
	} `json:"retryAttempts"`
}

func (r *reader) ctrfTest(c *ctrfTest) {
	r.begin("ctrf", trace.TierUnit)
	t := trace.Test{
		Title: c.Name, File: c.File, Status: trace.Skip,
		Duration: durationOf(c.Duration, time.Millisecond),
		Details: trace.Details{
			Tags: c.Tags.tags(), Annotations: labels(c.Labels), Failure: paragraphs(c.Message, c.Trace),
		}.OrNil(),
	}
	if c.Status != "other" {
		t.Status = r.knownStatus(c.Status, c.Name)
	}
	retried := c.Flaky || c.Retries > 0
	for _, attempt := range c.Attempts {
		if attempt.Status == "failed" {
			retried = true
			t.SetFailure(paragraphs(attempt.Message, t.Failure()))
		}
	}
	if c.RawStatus == "interrupted" {
		t.Status = trace.Fail
	} else if retried && t.Status == trace.Pass {
		t.Status = trace.Flaky
	}
	groups, parts := c.place()
	t.Groups = groups
	t.SetParts(parts)
	r.add(t)
}

// place returns the suites as groups, less the file, or as parts where the name
// starts with them.
func (c *ctrfTest) place() (groups, parts []string) {
	for _, suite := range c.Suite {
		for name := range strings.SplitSeq(suite, " > ") {
			if name != "" && !isFile(name) && name != path.Base(slashed(c.File)) {
				groups = append(groups, name)
			}
		}
	}
	own, ok := strings.CutPrefix(c.Name, strings.Join(groups, " ")+" ")
	if ok && groups != nil {
		return nil, append(groups, own)
	}
	return groups, nil
}
