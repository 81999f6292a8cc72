package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/provedby/provedby/internal/spell"
)

// byIDs selects the behaviours, tests and suites that the request names.
func (d *draft) byIDs(req Request) error {
	var faults []error
	unknown := func(kind, id, remedy string) {
		faults = append(faults, fmt.Errorf("%w: there is no %s %s; %s", ErrUnknown, kind, id, remedy))
	}
	for _, id := range req.BehaviourIDs {
		if n, ok := d.requirementByID[id]; ok {
			d.pickRequirement(n, "it was asked for", "which was asked for")
		} else {
			unknown("behaviour", id, d.declared().Suggest(id))
		}
	}
	for _, id := range req.TestIDs {
		if i := d.findTest(id); i >= 0 {
			d.pick("it was asked for", i)
		} else {
			unknown("test", id, "take its ID from a plan or from the list of tests")
		}
	}
	suites := d.suiteIDs()
	for _, id := range req.SuiteIDs {
		switch n := slices.Index(suites, id); {
		case n >= 0:
			d.askedSuites[n] = true
		case suites == nil:
			unknown("suite", id, "add it under `suites:` in the registry")
		default:
			unknown("suite", id, "did you mean "+spell.Nearest(id, suites)+"?")
		}
	}
	return errors.Join(faults...)
}

// findTest returns -1 for an unknown ID.
func (d *draft) findTest(id string) int {
	if i, ok := d.testByID[id]; ok {
		return i
	}
	// The stand-ins for files that have never run follow the catalog's tests.
	for i := len(d.catalog.Tests); i < len(d.tests); i++ {
		if d.tests[i].id == id {
			return i
		}
	}
	return -1
}
