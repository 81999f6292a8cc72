// Package review reads people's reviews, from text blocks and from the reviews
// table, as tests of the tier text-review.
package review

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/provedby/provedby/generator/matrix"
	"github.com/provedby/provedby/generator/table"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

func outcome(state string) (trace.Status, string) {
	if trace.Fold(state) == "approved" && trace.Affirms(state) {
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

var frontMatter = regexp.MustCompile(`(?s)\A\s*---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\z)`)

// lowerKeys lets the keys of front matter be in any letter case, as they are in Hugo.
func lowerKeys(n *yaml.Node) {
	if n.Kind != yaml.MappingNode {
		return
	}
	for pair := range slices.Chunk(n.Content, 2) {
		if pair[0].Value = strings.ToLower(pair[0].Value); pair[0].Value == "approval" {
			lowerKeys(pair[1])
		}
	}
}

// ReadBlock returns the review of a text block, or nil if its front matter
// lists no requirements.
func ReadBlock(fsys fs.FS, name string, declared *trace.Declared) (*trace.Test, trace.Diagnostics) {
	var diags trace.Diagnostics
	data, err := textfile.Read(fsys, name)
	if err != nil {
		diags.Errorf("review", name, textfile.LineOf(err), "%v", err)
		return nil, diags
	}
	data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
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
	var root yaml.Node
	if err = yaml.Unmarshal(append([]byte("\n"), parts[1]...), &root); err == nil && len(root.Content) > 0 {
		lowerKeys(root.Content[0])
		err = root.Decode(&front)
	}
	// Only a list, or one value, names IDs. Any other shape would name none, silently.
	var listed []string
	if err == nil && front.Requirements.Decode(&listed) != nil {
		listed = make([]string, 1)
		err = front.Requirements.Decode(&listed[0])
	}
	if err != nil {
		diags.Errorf("review", name, 1, "the front matter cannot be read (%s); write `requirements: [ID]` and `approval: {state, by, at}`", strings.Join(strings.Fields(err.Error()), " "))
		return nil, diags
	}
	var ids []string
	for _, item := range listed {
		ids = append(ids, declared.Listed(item)...)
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
