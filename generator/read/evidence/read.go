package evidence

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

const restore = "mend the file, or restore it from git"

// Read reads a module's evidence set, in either of its two shapes. The set is
// nil if the diagnostics hold an error.
func Read(fsys fs.FS, name, module string) (*Set, trace.Diagnostics) {
	r := reader{set: &Set{Module: module, File: name}, modules: []string{module}}
	err := r.read(fsys)
	if errors.Is(err, textfile.ErrConflict) {
		r.fault(textfile.LineOf(err),
			"this evidence set is in a git conflict; run `provedby evidence`, which merges git's two sides")
	} else if err != nil {
		r.fault(textfile.LineOf(err), "%v; %s", err, restore)
	}
	if len(r.diags) > 0 {
		return nil, r.diags
	}
	return r.set, nil
}

type reader struct {
	set *Set
	// modules is the one list that all of the set's tests share.
	modules []string
	diags   trace.Diagnostics
}

func (r *reader) fault(line int, format string, args ...any) {
	r.diags.Errorf("evidence", r.set.File, line, format, args...)
}

func (r *reader) read(fsys fs.FS) error {
	s := r.set
	data, err := textfile.Read(fsys, s.File)
	if err != nil {
		return err
	}
	s.Tests = make([]trace.Test, 0, bytes.Count(data, []byte(`"suite":`)))
	lines := textfile.LineCounter{Text: data}
	var records textfile.Stream[record]
	records.Do = func(rec *record) error {
		start := records.Offset + max(0, bytes.IndexByte(data[records.Offset:], '{'))
		s.Shape.note(rec)
		s.Tests = append(s.Tests, r.test(rec, lines.LineAt(start)))
		return nil
	}
	file := struct {
		head
		Records *textfile.Stream[record] `json:"records"`
	}{Records: &records}
	if err := textfile.JSON(data, &file); err != nil {
		return err
	}
	if !records.Found {
		return errors.New(`this is no evidence set, since it has no "records"`)
	}
	s.Provenance = file.Provenance
	s.GeneratedAt = cmp.Or(file.GeneratedAt, file.Generated)
	// A set may have no time yet. Then its records say which shape it has.
	s.Shape.generated = file.GeneratedAt == "" && (file.Generated != "" || s.Shape.title)
	if file.Generated != "" && len(s.Tests) == 0 {
		s.Shape = otherShape
	}
	s.Tiers = file.Tiers
	s.Hashes = file.Hashes
	s.External = file.External
	s.NotRun = file.NotRun
	s.other = file.Other
	s.Chain, err = s.ParseChain(file.Chain)
	return err
}

// ParseChain reads a traceability chain for the set or for one of its tests. It
// is nil for no text or for null.
func (s *Set) ParseChain(text []byte) (*trace.Chain, error) {
	if text == nil {
		return nil, nil
	}
	var chain *trace.Chain
	if err := textfile.JSON(text, &chain); err != nil {
		// The error is not wrapped, since its line is one of text and not of the file.
		return nil, fmt.Errorf("the traceability cannot be read: %s", err.Error())
	}
	if s.chains == nil {
		s.chains = map[*trace.Chain]jsontext.Value{}
	}
	s.chains[chain] = slices.Clone(text)
	return chain, nil
}

func (r *reader) test(rec *record, line int) trace.Test {
	chain, err := r.set.ParseChain(rec.Traceability)
	if err != nil {
		r.fault(line, "%v; %s", err, restore)
	}
	t := trace.Test{
		Tier: cmp.Or(rec.Suite, trace.TierUnit), Title: cmp.Or(rec.Test, rec.Title), Groups: rec.Groups, File: rec.File,
		Status: rec.Status, IDs: rec.RequirementIDs, Issues: rec.IssueRefs, Outside: rec.Outside,
		Modules: r.modules, Origin: r.set.File, Line: line,
		Details: trace.Details{
			Tags: rec.Tags, Screenshots: rec.Screenshots, Artifacts: rec.Artifacts, Other: string(rec.Other),
			Claims: parseClaims(rec.Claims), Chain: chain,
		}.OrNil(),
	}
	t.IDs = withoutClaimed(t.IDs, t.Claims())
	for i, id := range t.IDs {
		if at := strings.Index(t.Title, id); at >= 0 {
			t.IDs[i] = t.Title[at : at+len(id)] // so that it is in memory once
		}
	}
	if rec.Passed != nil && (t.Status == "" || t.Status == trace.Pass) {
		t.Status = trace.Fail
		if *rec.Passed {
			t.Status = trace.Pass
		}
	}
	if rec.ReviewedBy != "" || rec.ReviewedAt != "" || rec.Copied {
		t.SetReview(&trace.Review{By: rec.ReviewedBy, At: rec.ReviewedAt, Live: rec.Copied})
	}
	if !t.Status.Valid() {
		r.fault(line, "the test %q has the unknown status %q; use pass, fail, skip or flaky", t.Title, t.Status)
	}
	for _, name := range slices.Concat(t.Screenshots(), t.Artifacts()) {
		if !fs.ValidPath(name) || name == "." {
			r.fault(line, "%q is not in the evidence folder; put the file there, and name it alone", name)
		}
	}
	return t
}
