package project

import (
	"cmp"
	"maps"
	"slices"
)

// Checkout is what the verdicts take from git, and from files that are no inputs.
// With it, a copy of the inputs alone gives the same verdicts.
type Checkout struct {
	// DeletedFiles are the files of the stored tests that are deleted.
	DeletedFiles []string `json:"deleted_test_files"`
	// LackedFiles are the files of stored tests that exist, though the given reports have nothing of them.
	LackedFiles []string `json:"lacked_test_files"`
	// LeftOut are the chains' results files that the copy may not hold.
	LeftOut []CheckedResults `json:"left_out_results"`
}

// CheckedResults says whether a results file was as its chain has it.
type CheckedResults struct {
	Results
	Intact bool `json:"intact"`
}

// Checkout returns the Checkout for a copy that holds only the files which the gatherer admits.
func (p *Project) Checkout(gatherer *Gatherer) Checkout {
	c := Checkout{
		DeletedFiles: slices.Sorted(maps.Keys(p.deleted)),
		LackedFiles:  slices.Sorted(slices.Values(p.lackedFiles)),
	}
	for results, intact := range p.intact {
		if p.has(results.File) && !gatherer.Admits(results.File) {
			c.LeftOut = append(c.LeftOut, CheckedResults{results, intact})
		}
	}
	slices.SortFunc(c.LeftOut, func(a, b CheckedResults) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Hash, b.Hash))
	})
	return c
}
