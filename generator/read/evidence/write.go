package evidence

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// Stored returns what a record keeps of a test: nothing volatile, and no failure
// text. ids are the IDs that it names.
func Stored(t *trace.Test, ids []string) trace.Test {
	return trace.Test{
		Tier: t.Tier, Title: t.Title, Groups: t.Groups, File: t.File, Status: t.Status, Tags: t.Tags,
		IDs: ids, Issues: trace.IssueRefs(t), Screenshots: t.Screenshots, Artifacts: t.Artifacts,
		Outside: t.Outside, Review: t.Review, Chain: t.Chain, Modules: t.Modules, Origin: t.Origin,
	}
}

// Records are a set's tests as evidence.json spells them, in its order.
type Records struct {
	text    []byte
	entries []entry
}

type entry struct {
	tier, key  string
	start, end int
}

// Records spells and sorts the tests, so that equal tests give equal bytes
// whatever order they ran in.
func (s *Set) Records() (*Records, error) {
	r := &Records{entries: make([]entry, len(s.Tests)), text: make([]byte, 0, 320*len(s.Tests))}
	for i := range s.Tests {
		t, start := &s.Tests[i], len(r.text)
		chain, err := s.chainText(t.Chain, "      ")
		if err != nil {
			return nil, err
		}
		if r.text, err = appendOther(appendRecord(r.text, t, chain), t.Other); err != nil {
			return nil, err
		}
		r.text = append(r.text, "\n    }"...)
		r.entries[i] = entry{t.Tier, strings.ToLower(t.Title), start, len(r.text)}
	}
	slices.SortFunc(r.entries, func(a, b entry) int {
		if order := cmp.Or(strings.Compare(a.tier, b.tier), strings.Compare(a.key, b.key)); order != 0 {
			return order
		}
		return bytes.Compare(r.of(a), r.of(b))
	})
	return r, nil
}

func (r *Records) of(e entry) []byte { return r.text[e.start:e.end] }

// Equal reports whether two sets have the same records.
func (r *Records) Equal(other *Records) bool {
	return slices.EqualFunc(r.entries, other.entries, func(a, b entry) bool { return bytes.Equal(r.of(a), other.of(b)) })
}

// appendRecord opens a record with the keys that provedby knows. It keeps each
// list on one line, so that a record stays short in a diff.
func appendRecord(out []byte, t *trace.Test, chain []byte) []byte {
	key := func(name string) { out = append(append(append(out, ",\n      \""...), name...), `": `...) }
	quote := func(text string) { out, _ = jsontext.AppendQuote(out, text) } // it mends bad UTF-8
	text := func(name, value string) {
		if value != "" {
			key(name)
			quote(value)
		}
	}
	list := func(name string, always bool, n int, item func(int)) {
		if n == 0 && !always {
			return
		}
		key(name)
		out = append(out, '[')
		for i := range n {
			if i > 0 {
				out = append(out, ", "...)
			}
			item(i)
		}
		out = append(out, ']')
	}
	texts := func(name string, always bool, values []string) {
		list(name, always, len(values), func(i int) { quote(values[i]) })
	}
	value := func(name string, present bool, value []byte) {
		if present {
			key(name)
			out = append(out, value...)
		}
	}
	out = append(out, "    {\n      \"test\": "...)
	quote(t.Title)
	text("suite", t.Tier)
	text("status", string(t.Status))
	texts("requirementIds", true, t.IDs)
	list("issueRefs", true, len(t.Issues), func(i int) { out = strconv.AppendInt(out, int64(t.Issues[i]), 10) })
	texts("screenshots", true, t.Screenshots)
	text("file", t.File)
	texts("groups", false, t.Groups)
	texts("tags", false, t.Tags)
	texts("artifacts", false, t.Artifacts)
	value("traceability", chain != nil, chain)
	if t.Review != nil {
		text("reviewedBy", t.Review.By)
		text("reviewedAt", t.Review.At)
		value("copied", t.Review.Live, []byte("true"))
	}
	value("outside", t.Outside, []byte("true"))
	return out
}

// appendOther adds the members of an object to a record, one a line.
func appendOther(out []byte, object string) ([]byte, error) {
	if object == "" {
		return out, nil
	}
	var members textfile.Pairs[jsontext.Value]
	if err := json.Unmarshal([]byte(object), &members); err != nil {
		return nil, err
	}
	for _, m := range members {
		if err := m.Value.Compact(); err != nil {
			return nil, err
		}
		out, _ = jsontext.AppendQuote(append(out, ",\n      "...), m.Key) // it was read as UTF-8
		out = append(append(out, ": "...), m.Value...)
	}
	return out, nil
}

func (s *Set) chainText(chain *trace.Chain, margin string) (text jsontext.Value, err error) {
	if chain == nil {
		return nil, nil
	}
	if text = s.chains[chain].Clone(); text == nil {
		if text, err = json.Marshal(chain, json.Deterministic(true)); err != nil {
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
	var head bytes.Buffer
	err = textfile.Indented(&head, struct {
		Module string `json:"module"`
		Provenance
		Tiers    map[string]Provenance     `json:"tiers,omitempty"`
		Chain    jsontext.Value            `json:"traceability,omitzero"`
		Hashes   map[string]string         `json:"artifactHashes,omitempty"`
		External []string                  `json:"externalFiles,omitzero"`
		Other    map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // an option of JSON v2
	}{s.Module, s.Provenance, s.Tiers, chain, s.Hashes, s.External, s.other})
	if err != nil {
		return nil, err
	}
	out := make([]byte, 0, head.Len()+len(records.text)+2*len(records.entries)+32)
	out = append(append(out, bytes.TrimSuffix(head.Bytes(), []byte("\n}\n"))...), ",\n  \"records\": ["...)
	for i, e := range records.entries {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(out, '\n'), records.of(e)...)
	}
	if len(records.entries) > 0 {
		out = append(out, "\n  "...)
	}
	return append(out, "]\n}\n"...), nil
}

// Successor returns a set with no tests, that keeps all else of s.
func (s *Set) Successor() *Set {
	next := *s
	next.Tests, next.Tiers, next.chains = nil, maps.Clone(s.Tiers), maps.Clone(s.chains)
	return &next
}
