// Package evidence reads and writes evidence.json: the results that a project
// commits, with their provenance and artifacts.
package evidence

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
)

// Set is the stored evidence of one module.
type Set struct {
	Module string
	File   string
	Shape  Shape
	Provenance
	// Tiers holds the provenance of each tier that is kept from an earlier run.
	Tiers map[string]Provenance
	Tests []trace.Test
	// NotRun are the tests whose source claims IDs, and which had no result.
	NotRun []NotRun
	// Chain is the traceability of the whole set.
	Chain *trace.Chain
	// Hashes holds the SHA-256 of the records' screenshots and artifacts, by name.
	Hashes map[string]string
	// External lists the records' files that were not in the repository under
	// that name when their tests ran. It is nil in a set that does not say.
	External []string

	// chains holds each chain as it was written, and other the keys that another
	// program has added to the set. A rewrite keeps both.
	chains map[*trace.Chain]jsontext.Value
	other  map[string]jsontext.Value
}

// Provenance says when, where and on what a run took place. Any of it may be absent.
type Provenance struct {
	GeneratedAt string         `json:"generatedAt,omitempty"`
	Environment map[string]any `json:"environment,omitempty"`
	Run         *Run           `json:"run"`
	Commit      string         `json:"commit,omitempty"`
	// Dirty records that the tree had uncommitted changes.
	Dirty bool `json:"dirty,omitzero"`
}

// Run is a run of a CI service.
type Run struct {
	// ID is a string, or a number in a set that another program wrote.
	ID  any    `json:"id"`
	URL string `json:"url"`
}

// Of returns the provenance of a tier's results.
func (s *Set) Of(tier string) Provenance {
	if kept, ok := s.Tiers[tier]; ok {
		return kept
	}
	return s.Provenance
}

// head is all of evidence.json but its records.
type head struct {
	// Module is only written. The registry says whose a set is.
	Module any `json:"module"`
	// Generated stands for GeneratedAt in the other shape.
	Generated string `json:"generated,omitempty"`
	Provenance
	Tiers    map[string]Provenance     `json:"tiers,omitempty"`
	Chain    jsontext.Value            `json:"traceability,omitzero"`
	Hashes   map[string]string         `json:"artifactHashes,omitempty"`
	External []string                  `json:"externalFiles,omitzero"`
	NotRun   []NotRun                  `json:"notRun,omitempty"`
	Other    map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // an option of JSON v2
}
