package view

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// Result is a test with how it ended.
type Result struct {
	Tier   string       `json:"tier"`
	Title  string       `json:"title" jsonschema:"The title, less what stands in groups."`
	Status trace.Status `json:"status"`
	NotRun bool         `json:"not_run,omitzero" jsonschema:"It is known of and has no result. Its status is skip."`
}

func resultOf(t *trace.Test) Result {
	return Result{Tier: t.Tier, Title: t.Title, Status: t.Status, NotRun: t.NotRun}
}

// Test is all that is known of a test.
type Test struct {
	Result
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
	Manual       *Manual      `json:"manual,omitzero" jsonschema:"What the protocols record of a manual test."`
	Chain        *trace.Chain `json:"traceability,omitzero" jsonschema:"The chain from datasets to a document, as the evidence set has it."`
	Failure      string       `json:"failure,omitempty" jsonschema:"Only under --failure-text."`
}

// TestOf returns the view of a test. The caller adds its Requirements and, where
// secrets may be shown, its Failure.
func TestOf(t *trace.Test) Test {
	test := Test{
		Result: resultOf(t), Modules: t.Modules, Groups: t.Groups, File: t.File, Tags: t.Tags(),
		Issues: trace.IssueRefs(t), Screenshots: t.Screenshots(), Artifacts: t.Artifacts(),
		Outside: t.Outside, Chain: t.Chain(), Manual: manualOf(t.Manual()),
	}
	if t.Review() != nil {
		test.ReviewedBy = t.Review().By
		test.ReviewedAt = t.Review().At
	}
	return test
}

// Reviewed says who made a review or ran a manual test, and when. It is empty for any other test.
func Reviewed(t *trace.Test) string {
	if t.Manual() != nil && t.Manual().Tester != "" && !t.NotRun {
		return "tested by " + Join(" on ", t.Manual().Tester, t.Manual().Date)
	}
	if t.Review() == nil || t.Review().By == "" {
		return ""
	}
	return "reviewed by " + Join(" on ", t.Review().By, t.Review().At)
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// Failing returns the tests that fail.
func Failing(tests []*trace.Test) (failing []*trace.Test) {
	for _, t := range tests {
		if t.Status == trace.Fail {
			failing = append(failing, t)
		}
	}
	return failing
}
