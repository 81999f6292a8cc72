package store

import "github.com/provedby/provedby/generator/trace"

// Definition is a test without its result. A test whose tags change gets another
// definition under the same ID.
type Definition struct {
	ID          string      `json:"id"`
	Tier        string      `json:"tier"`
	Title       string      `json:"title"`
	File        string      `json:"file,omitempty"`
	Project     string      `json:"project,omitempty"`
	Groups      []string    `json:"groups,omitempty"`
	Parts       []string    `json:"parts,omitempty"`
	Tags        []string    `json:"tags,omitempty"`
	IDs         []string    `json:"ids,omitempty"`
	Annotations [][2]string `json:"annotations,omitempty"`
	Outside     bool        `json:"outside,omitzero"`
}

// Define returns the definition of a test.
func Define(id string, t *trace.Test) Definition {
	d := Definition{
		ID: id, Tier: t.Tier, Title: t.Title, File: t.File, Project: t.Project(),
		Groups: t.Groups, Parts: t.Parts(), Tags: t.Tags(), IDs: t.IDs, Outside: t.Outside,
	}
	for _, a := range t.Annotations() {
		d.Annotations = append(d.Annotations, [2]string{a.Type, a.Value})
	}
	return d
}

// Test returns the test that is defined, with no result.
func (d *Definition) Test() trace.Test {
	t := trace.Test{
		Tier: d.Tier, Title: d.Title, File: d.File,
		Groups: d.Groups, IDs: d.IDs, Outside: d.Outside,
		Details: trace.Details{Project: d.Project, Parts: d.Parts, Tags: d.Tags}.OrNil(),
	}
	for _, a := range d.Annotations {
		t.SetAnnotations(append(t.Annotations(), trace.Annotation{Type: a[0], Value: a[1]}))
	}
	return t
}
