package evidence

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// Stored returns what a record keeps of a test: nothing volatile, and no failure
// text. ids are the IDs that it names, beside those of its claims.
func Stored(t *trace.Test, ids []string) trace.Test {
	return trace.Test{
		Tier: t.Tier, Title: t.Title, Groups: t.Groups, File: t.File, Status: t.Status,
		IDs: ids, Issues: trace.IssueRefs(t),
		Outside: t.Outside, Modules: t.Modules, Origin: t.Origin,
		Details: trace.Details{
			Tags: t.Tags(), Screenshots: t.Screenshots(), Artifacts: t.Artifacts(),
			Review: t.Review(), Chain: t.Chain(), Claims: t.Claims(),
		}.OrNil(),
	}
}

// Records are a set's tests as evidence.json spells them, in its order.
type Records struct{ spelled []spelledRecord }

type spelledRecord struct {
	// tier and title, in lower case, are what it is sorted by.
	tier, title string
	text        []byte
}

// Records spells and sorts the tests, so that equal tests give equal bytes
// whatever order they ran in.
func (s *Set) Records() (*Records, error) {
	spelled := make([]spelledRecord, len(s.Tests))
	w := recordWriter{shape: s.Shape}
	for i := range s.Tests {
		t := &s.Tests[i]
		chain, err := s.chainText(t.Chain(), recordMargin)
		if err != nil {
			return nil, err
		}
		if err := w.write(t, chain); err != nil {
			return nil, err
		}
		spelled[i] = spelledRecord{t.Tier, strings.ToLower(t.Title), bytes.Clone(w.Bytes())}
	}
	slices.SortFunc(spelled, func(a, b spelledRecord) int {
		order := cmp.Or(strings.Compare(a.tier, b.tier), strings.Compare(a.title, b.title))
		if order != 0 {
			return order
		}
		return bytes.Compare(a.text, b.text)
	})
	return &Records{spelled}, nil
}

// Equal reports whether two sets have the same records.
func (r *Records) Equal(other *Records) bool {
	isSame := func(a, b spelledRecord) bool { return bytes.Equal(a.text, b.text) }
	return slices.EqualFunc(r.spelled, other.spelled, isSame)
}

// chainText returns a chain as it was read, or else as JSON, indented after a margin.
func (s *Set) chainText(chain *trace.Chain, margin string) (text jsontext.Value, err error) {
	if chain == nil {
		return nil, nil
	}
	text = s.chains[chain].Clone()
	if text == nil {
		text, err = json.Marshal(chain, json.Deterministic(true))
		if err != nil {
			return nil, err
		}
	}
	err = text.Indent(jsontext.WithIndentPrefix(margin), jsontext.WithIndent("  "))
	return text, err
}

// Encode returns the bytes of evidence.json. The records are those of s.
func (s *Set) Encode(records *Records) ([]byte, error) {
	chain, err := s.chainText(s.Chain, "")
	if err != nil {
		return nil, err
	}
	h := head{
		Module: s.Module, Provenance: s.Provenance, Tiers: s.Tiers,
		Chain: chain, Hashes: s.Hashes, External: s.External, NotRun: s.NotRun, Other: s.other,
	}
	if s.Shape.generated {
		h.Generated = h.GeneratedAt
		h.GeneratedAt = ""
	}
	var out bytes.Buffer
	if err := textfile.Indented(&out, h); err != nil {
		return nil, err
	}
	// The records are the last key of that object.
	out.Truncate(out.Len() - len("\n}\n"))
	out.Grow(usualRecordSize * len(records.spelled))
	out.WriteString(",\n  \"records\": [")
	separator := "\n"
	for _, record := range records.spelled {
		out.WriteString(separator)
		out.Write(record.text)
		separator = ",\n"
	}
	if len(records.spelled) > 0 {
		out.WriteString("\n  ")
	}
	out.WriteString("]\n}\n")
	return out.Bytes(), nil
}

// Successor returns a set with no tests, that keeps all else of s.
func (s *Set) Successor() *Set {
	next := *s
	next.Tests = nil
	next.Tiers = maps.Clone(s.Tiers)
	next.chains = maps.Clone(s.chains)
	return &next
}
