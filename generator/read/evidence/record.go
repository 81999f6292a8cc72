package evidence

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// record is a test as evidence.json holds it.
type record struct {
	Test           string         `json:"test"`
	Suite          string         `json:"suite"`
	Status         trace.Status   `json:"status"`
	RequirementIDs []string       `json:"requirementIds"`
	IssueRefs      []int          `json:"issueRefs"`
	Screenshots    []string       `json:"screenshots"`
	File           string         `json:"file,omitempty"`
	Groups         []string       `json:"groups,omitempty"`
	Tags           []string       `json:"tags,omitempty"`
	Claims         []string       `json:"claims,omitempty"`
	Artifacts      []string       `json:"artifacts,omitempty"`
	Traceability   jsontext.Value `json:"traceability,omitzero"`
	ReviewedBy     string         `json:"reviewedBy,omitempty"`
	ReviewedAt     string         `json:"reviewedAt,omitempty"`
	Outside        bool           `json:"outside,omitzero"`
	// Copied marks the copy of a review whose source is in the project.
	Copied bool `json:"copied,omitzero"`

	// Title and Passed stand for Test and Status in the other shape.
	Title  string `json:"title,omitempty"`
	Passed *bool  `json:"passed,omitzero"`

	Other jsontext.Value `json:",embed"` //nolint:staticcheck // an option of JSON v2
}

const (
	// recordMargin stands before each key of a record.
	recordMargin    = "      "
	usualRecordSize = 320
)

// recordWriter spells a record with one key a line. Unlike a JSON encoder, it keeps
// each list on one line, so that a record stays short in a diff.
type recordWriter struct {
	bytes.Buffer
	shape Shape
}

// write replaces the buffer's content with the record of a test.
func (w *recordWriter) write(t *trace.Test, chain []byte) error {
	w.Reset()
	w.WriteString("    {\n" + recordMargin)
	w.quote(w.shape.titleKey())
	w.WriteString(": ")
	w.quote(t.Title)
	w.optionalText("suite", t.Tier)
	if w.shape.passed {
		w.key("passed")
		w.WriteString(strconv.FormatBool(t.Status == trace.Pass))
	}
	if w.shape.needsStatus(t.Status) {
		w.optionalText("status", string(t.Status))
	}
	w.list("requirementIds", AllIDs(t))
	issues := make([]string, len(t.Issues))
	for i, issue := range t.Issues {
		issues[i] = strconv.Itoa(issue)
	}
	w.key("issueRefs")
	w.WriteString("[" + strings.Join(issues, ", ") + "]")
	if len(t.Screenshots()) > 0 || !w.shape.title {
		w.list("screenshots", t.Screenshots())
	}
	w.optionalText("file", t.File)
	w.optionalList("groups", t.Groups)
	w.optionalList("tags", t.Tags())
	w.optionalList("claims", trace.ClaimTexts(t.Claims()))
	w.optionalList("artifacts", t.Artifacts())
	if chain != nil {
		w.key("traceability")
		w.Write(chain)
	}
	if t.Review() != nil {
		w.optionalText("reviewedBy", t.Review().By)
		w.optionalText("reviewedAt", t.Review().At)
		w.flag("copied", t.Review().Live)
	}
	w.flag("outside", t.Outside)
	err := w.members(t.Other())
	w.WriteString("\n    }")
	return err
}

func (w *recordWriter) quote(text string) {
	quoted, _ := jsontext.AppendQuote(w.AvailableBuffer(), text) // it mends bad UTF-8
	w.Write(quoted)
}

func (w *recordWriter) key(name string) {
	w.WriteString(",\n" + recordMargin)
	w.quote(name)
	w.WriteString(": ")
}

func (w *recordWriter) optionalText(name, text string) {
	if text != "" {
		w.key(name)
		w.quote(text)
	}
}

func (w *recordWriter) flag(name string, isSet bool) {
	if isSet {
		w.key(name)
		w.WriteString("true")
	}
}

func (w *recordWriter) list(name string, texts []string) {
	w.key(name)
	w.WriteByte('[')
	for i, text := range texts {
		if i > 0 {
			w.WriteString(", ")
		}
		w.quote(text)
	}
	w.WriteByte(']')
}

func (w *recordWriter) optionalList(name string, texts []string) {
	if len(texts) > 0 {
		w.list(name, texts)
	}
}

// members adds the keys of a JSON object, if there is one.
func (w *recordWriter) members(object string) error {
	if object == "" {
		return nil
	}
	var members textfile.Pairs[jsontext.Value]
	if err := json.Unmarshal([]byte(object), &members); err != nil {
		return err
	}
	for _, m := range members {
		_ = m.Value.Compact() // it has just been parsed
		w.key(m.Key)
		w.Write(m.Value)
	}
	return nil
}
