// Package review reads people's reviews, from text blocks and from the reviews
// table, as tests of the tier text-review.
package review

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/provedby/provedby/generator/matrix"
	"github.com/provedby/provedby/generator/table"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

func outcome(state string) (trace.Status, string) {
	if trace.Fold(state) == "approved" && !strings.Contains(state, "?") {
		return trace.Pass, "approved"
	}
	return trace.Fail, cmp.Or(state, "not reviewed")
}

// ReadTable returns a test for each row of the reviews table.
func ReadTable(fsys fs.FS, name string, declared *trace.Declared) ([]*trace.Test, trace.Diagnostics) {
	rows, diags := table.ReadForm(fsys, name, matrix.IDHeaders, []string{"Reviewer", "Reviewed by"}, []string{"Date"}, []string{"Outcome"})
	var tests []*trace.Test
	for _, row := range rows {
		ids, by, at := declared.Listed(table.Plain(row.Cells[0])), row.Cells[1], row.Cells[2]
		status, state := outcome(table.Plain(row.Cells[3]))
		if len(ids) == 0 || (status == trace.Pass && (by == "" || at == "")) {
			diags.Errorf("review", name, row.Line, "this review lacks an ID, a reviewer or a date; fill in all three")
			continue
		}
		if at != "" {
			day, err := table.Date(at)
			if err != nil {
				diags.Errorf("review", name, row.Line, "%v", err)
			}
			at = day.Format(time.DateOnly)
		}
		tests = append(tests, &trace.Test{
			Tier: trace.TierReview, Title: "Review of " + strings.Join(ids, ", ") + ": " + state, File: name, Status: status,
			IDs: ids, Review: &trace.Review{By: by, At: at, Live: true}, Origin: name, Line: row.Line,
		})
	}
	return tests, diags
}

var frontMatter = regexp.MustCompile(`(?s)\A\s*---[ \t]*\r?\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\r?\n|\z)`)

// ReadBlock returns the review of a text block, or nil if its front matter
// lists no requirements.
func ReadBlock(fsys fs.FS, name string, declared *trace.Declared) (*trace.Test, trace.Diagnostics) {
	var diags trace.Diagnostics
	data, err := textfile.Read(fsys, name)
	if err != nil {
		diags.Errorf("review", name, textfile.LineOf(err), "%v", err)
		return nil, diags
	}
	parts := frontMatter.FindSubmatch(data)
	if parts == nil {
		if strings.HasPrefix(string(data), "---") {
			diags.Errorf("review", name, 1, "the front matter is never closed; end it with a line of three dashes")
		}
		return nil, diags
	}
	var front struct {
		Title        string
		Requirements yaml.Node
		Approval     struct{ State, By, At string }
	}
	if err := yaml.Unmarshal(append([]byte("\n"), parts[1]...), &front); err != nil {
		diags.Errorf("review", name, 1, "the front matter cannot be read (%s); write `requirements: [ID]` and `approval: {state, by, at}`", strings.Join(strings.Fields(err.Error()), " "))
		return nil, diags
	}
	var ids []string
	for _, item := range append(front.Requirements.Content, &front.Requirements) {
		if item.ShortTag() != "!!null" {
			ids = append(ids, declared.Listed(item.Value)...)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	status, state := outcome(front.Approval.State)
	hash := sha256.Sum256([]byte(trace.Wording(string(data[len(parts[0]):]))))
	return &trace.Test{
		Tier: trace.TierReview, Title: fmt.Sprintf("Review of “%s”: %s", cmp.Or(front.Title, path.Base(name)), state), File: name, Status: status, IDs: ids,
		Review: &trace.Review{By: front.Approval.By, At: front.Approval.At, Hash: fmt.Sprintf("sha256:%x", hash), Live: true},
		Origin: name, Line: front.Requirements.Line,
	}, nil
}
