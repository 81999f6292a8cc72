package store

import (
	"maps"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/evidence"
	"github.com/provedby/provedby/generator/trace"
)

// findFiles finds the whereabouts of the tests' files, and warns of each that is deleted.
func (r *run) findFiles() (warnings trace.Diagnostics) {
	r.whereabouts = r.p.FindTestFiles(slices.Concat(r.kept, r.Tests))
	for file, where := range r.whereabouts {
		if where == project.Deleted {
			warnings.Warnf("deleted-test", file, 0, "the run has tests of this deleted file, "+
				"and once they are stored they prove nothing; restore it, or run the tests again")
		}
	}
	return warnings.Sorted()
}

// externalFiles lists the test files of a set's records that lie outside the project, for Set.External.
func (r *run) externalFiles(old *evidence.Set, ran, kept []trace.Test) []string {
	isExternal := map[string]bool{}
	for i := range ran {
		if file := ran[i].File; file != "" && !isLiveReview(&ran[i]) {
			isExternal[file] = r.whereabouts[file] == project.External || r.whereabouts[file] == project.Unsure
		}
	}
	for i := range kept {
		file := kept[i].File
		if _, done := isExternal[file]; done || file == "" {
			continue
		}
		switch {
		case r.whereabouts[file] != project.Unsure:
			isExternal[file] = r.whereabouts[file] == project.External
		case old.External == nil:
			return nil // an older set has no list, and this run cannot complete one
		default:
			isExternal[file] = slices.Contains(old.External, file)
		}
	}
	if len(isExternal) == 0 {
		return nil
	}
	maps.DeleteFunc(isExternal, func(_ string, external bool) bool { return !external })
	return append([]string{}, slices.Sorted(maps.Keys(isExternal))...)
}
