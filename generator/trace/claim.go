package trace

import (
	"slices"
	"strings"
)

// Claim is an ID that a comment, docstring, decorator or annotation in source code names.
type Claim struct {
	// ID may be bare, and may have a revision after it.
	ID string `json:"id"`
	// Kind is the utest of OpenFastTrace's [utest->dsn~name~1], or empty.
	Kind string `json:"kind,omitempty"`
	// File and Line say where the claim stands. A stored record has neither.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitzero"`
}

// String writes the claim as a record keeps it: the ID, after any kind and an arrow.
func (c Claim) String() string {
	if c.Kind == "" {
		return c.ID
	}
	return c.Kind + "->" + c.ID
}

// ParseClaim reads what Claim.String wrote.
func ParseClaim(text string) Claim {
	kind, id, hasKind := strings.Cut(text, "->")
	if !hasKind {
		return Claim{ID: text}
	}
	return Claim{ID: id, Kind: kind}
}

// ClaimTexts returns the claims as a record keeps them: sorted, and each once.
func ClaimTexts(claims []Claim) (texts []string) {
	for _, c := range claims {
		texts = append(texts, c.String())
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// whereNamed returns the place at which a test names an ID: a claim, or else its result.
func (d *Declared) whereNamed(t *Test, id string) (file string, line int) {
	for _, c := range t.Claims() {
		claimed, _ := d.splitRevision(c.ID)
		if claimed == id && c.File != "" {
			return c.File, c.Line
		}
	}
	return t.Origin, t.Line
}

// linkCode gives each requirement the places that implement it.
func (m *Model) linkCode(links []Claim) {
	for i := range links {
		link := &links[i]
		id, _ := m.Declared.splitRevision(link.ID)
		id, clear := m.Declared.Resolve(id, nil, link.File)
		if _, declared := m.Declared.Index(id); !declared || !clear {
			m.Diagnostics.Warnf(m.Declared.codeOfUnknown(id), link.File, link.Line,
				"this comment names %s, which is no one requirement; %s", id, m.Declared.Suggest(id))
		} else if r := m.Requirement(id); r != nil {
			r.ImplementedIn = append(r.ImplementedIn, link)
		}
	}
}
