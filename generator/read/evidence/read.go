package evidence

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

const restore = "mend the file, or restore it from git"

// Read reads a module's evidence set, in either of its two shapes. The set is
// nil if the diagnostics hold an error.
func Read(fsys fs.FS, name, module string) (*Set, trace.Diagnostics) {
	records := &recordReader{set: &Set{Module: module, File: name}}
	file := struct {
		Provenance
		Generated string                    `json:"generated"`
		Tiers     map[string]Provenance     `json:"tiers"`
		Records   *recordReader             `json:"records"`
		Chain     jsontext.Value            `json:"traceability"`
		Hashes    map[string]string         `json:"artifactHashes"`
		External  []string                  `json:"externalFiles"`
		Module    jsontext.Value            `json:"module"`
		Other     map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // an option of JSON v2
	}{Records: records}
	var err error
	if records.data, err = textfile.Read(fsys, name); err == nil {
		err = textfile.JSON(records.data, &file)
	}
	if err == nil && !records.found {
		err = errors.New(`this is no evidence set, since it has no "records"`)
	}
	if err == nil {
		records.set.Chain, err = records.set.ParseChain(file.Chain)
	}
	if errors.Is(err, textfile.ErrConflict) {
		records.diags.Errorf("evidence", name, textfile.LineOf(err),
			"this evidence set is in a git conflict; run `provedby evidence`, which merges git's two sides")
	} else if err != nil {
		records.diags.Errorf("evidence", name, textfile.LineOf(err), "%v; %s", err, restore)
	}
	if len(records.diags) > 0 {
		return nil, records.diags
	}
	set := records.set
	set.Provenance, set.Tiers, set.other = file.Provenance, file.Tiers, file.Other
	set.Hashes = file.Hashes
	set.External = file.External
	set.GeneratedAt = cmp.Or(set.GeneratedAt, file.Generated)
	return set, nil
}

// ParseChain reads a traceability chain for the set or for one of its tests. It
// is nil for no text or for null.
func (s *Set) ParseChain(text []byte) (*trace.Chain, error) {
	var chain *trace.Chain
	if text == nil {
		return nil, nil
	}
	if err := textfile.JSON(text, &chain); err != nil {
		return nil, fmt.Errorf("the traceability cannot be read: %s", err.Error())
	}
	if s.chains == nil {
		s.chains = map[*trace.Chain]jsontext.Value{}
	}
	s.chains[chain] = slices.Clone(text)
	return chain, nil
}

// recordReader turns records into tests as they are decoded, and notes their lines.
type recordReader struct {
	set   *Set
	data  []byte
	found bool
	diags trace.Diagnostics
}

// UnmarshalJSONFrom reads the list of records.
func (r *recordReader) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '[' {
		return cmp.Or(err, errors.New("want a list"))
	}
	r.found = true
	r.set.Tests = make([]trace.Test, 0, bytes.Count(r.data, []byte(`"suite":`)))
	modules := []string{r.set.Module}
	line, counted := 1, 0
	for rec := new(record); dec.PeekKind() != ']'; *rec = (record{}) {
		start := int(dec.InputOffset())
		if err := json.UnmarshalDecode(dec, rec); err != nil {
			return err
		}
		start += max(0, bytes.IndexByte(r.data[start:], '{'))
		line, counted = line+bytes.Count(r.data[counted:max(counted, start)], []byte{'\n'}), max(counted, start)
		t := r.test(rec, line)
		t.Modules = modules
		r.set.Tests = append(r.set.Tests, t)
	}
	_, err := dec.ReadToken()
	return err
}

func (r *recordReader) test(rec *record, line int) trace.Test {
	t := trace.Test{
		Tier: cmp.Or(rec.Suite, trace.TierUnit), Title: cmp.Or(rec.Test, rec.Title), Groups: rec.Groups, File: rec.File,
		Status: rec.Status, Tags: rec.Tags, IDs: rec.RequirementIDs, Issues: rec.IssueRefs,
		Screenshots: rec.Screenshots, Artifacts: rec.Artifacts, Outside: rec.Outside,
		Other: string(rec.Other), Origin: r.set.File, Line: line,
	}
	if rec.Passed != nil && (t.Status == "" || t.Status == trace.Pass) {
		t.Status = map[bool]trace.Status{true: trace.Pass, false: trace.Fail}[*rec.Passed]
	}
	if rec.ReviewedBy != "" || rec.ReviewedAt != "" || rec.Copied {
		t.Review = &trace.Review{By: rec.ReviewedBy, At: rec.ReviewedAt, Live: rec.Copied}
	}
	var err error
	if t.Chain, err = r.set.ParseChain(rec.Traceability); err != nil {
		r.diags.Errorf("evidence", r.set.File, line, "%v; %s", err, restore)
	}
	if !t.Status.Valid() {
		r.diags.Errorf("evidence", r.set.File, line, "the test %q has the unknown status %q; use pass, fail, skip or flaky", t.Title, t.Status)
	}
	for _, name := range slices.Concat(t.Screenshots, t.Artifacts) {
		if !fs.ValidPath(name) || name == "." {
			r.diags.Errorf("evidence", r.set.File, line, "%q is not in the evidence folder; put the file there, and name it alone", name)
		}
	}
	return t
}
