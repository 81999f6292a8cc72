package view

import (
	"fmt"

	"github.com/provedby/provedby/generator/trace"
)

// Find returns the requirement that a person means by an ID, or says why there is none.
func Find(m *trace.Model, accepted trace.Accepted, id string) (*trace.Requirement, error) {
	isClear := true
	if m.Requirement(id) == nil {
		id, isClear = m.Declared.Resolve(id, nil, "")
	}
	r := m.Requirement(id)
	_, declared := m.Declared.Index(id)
	switch {
	case r != nil:
		return r, nil
	case !isClear:
		return nil, fmt.Errorf("several modules declare %s; %s", id, m.Declared.Suggest(id))
	case declared:
		return nil, fmt.Errorf("%s belongs to a planned module, and has no verdict; "+
			"give the module a test, or make it available", id)
	case accepted.Requirements[id].Gone:
		removal := accepted.Requirements[id]
		return nil, fmt.Errorf("no matrix declares %s; its removal was accepted by %s", id,
			Join(": ", Join(" on ", removal.By, removal.Date), removal.Reason))
	default:
		return nil, fmt.Errorf("no matrix declares %s; %s", id, m.Declared.Suggest(id))
	}
}
