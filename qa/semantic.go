package qa

import (
	"cmp"
	"context"

	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/reply"
)

// Indexed says what a semantic index added.
type Indexed struct {
	Behaviours int      `json:"behaviours"`
	Suites     int      `json:"suites"`
	Overridden []string `json:"overridden" doc:"The IDs that the project's files declare too. The files win."`
}

// PutSemanticIndex replaces all that one source has declared.
func (s *Service) PutSemanticIndex(ctx context.Context, index catalog.SemanticIndex) (*Indexed, error) {
	p := s.Project()
	out := &Indexed{Behaviours: len(index.Behaviours), Suites: len(index.Suites)}
	seen := map[string]bool{}
	var err error
	check := func(kind, id string, inFiles bool) {
		if seen[kind+id] {
			err = reply.Refuse(reply.InvalidRequest, "the %s %s is declared twice; give one of the two a new ID", kind, id)
		}
		seen[kind+id] = true
		if inFiles {
			out.Overridden = append(out.Overridden, id)
		}
	}
	for _, b := range index.Behaviours {
		_, inFiles := p.Declared.Index(b.ID)
		check("behaviour", b.ID, inFiles)
	}
	for _, suite := range index.Suites {
		check("suite", suite.ID, catalog.SuiteOf(p.Registry, suite.ID) != nil)
	}
	if err != nil {
		return nil, err
	}
	return out, s.update(ctx, func(next *snapshot) error {
		if err := s.store.Declare(ctx, cmp.Or(index.Source, "default"), index); err != nil {
			return err
		}
		return s.catchUp(ctx, next)
	})
}
