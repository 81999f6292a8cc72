package plan

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/provedby/provedby/generator/plan/runner"
	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/trace"
)

// Index is a catalog that is prepared for planning. Build a new one when the
// catalog changes. It is safe for concurrent use.
//
// It refers to a test, group, requirement or suite by its place in the list of those.
type Index struct {
	catalog Catalog
	tests   []indexedTest
	groups  []group
	// suiteSets are the distinct lists of suites that select a test.
	suiteSets [][]int
	totals    []suiteTotal

	testByID             map[string]int
	groupsByFile         map[string][]int
	requirementByID      map[string]int
	requirementsBySource map[string][]int
	requirementsByCode   map[string][]int
	// testsOf lists the tests of each requirement.
	testsOf  [][]int
	declared func() *trace.Declared
}

type indexedTest struct {
	*trace.Test
	id, title       string
	group, suiteSet int
	// proves lists its requirements.
	proves []int
}

// group is the tests of one file, tier and list of modules. A changed path selects all of them or none.
type group struct {
	// file is the one that a runner is given. For inherited tests, that is the file of heir. See withHomes.
	file, heir, tier string
	modules, tokens  []string
	tests            []int
	// byHand is set for reviews and manual tests.
	byHand bool
}

// suiteTotal adds up the tests of a suite.
type suiteTotal struct {
	tests int
	time  time.Duration
}

// NewIndex prepares a catalog.
func NewIndex(c Catalog) *Index {
	if c.IDs == nil {
		c.IDs = trace.TestIDs(c.Tests)
	}
	ix := &Index{
		catalog:              c,
		totals:               make([]suiteTotal, len(c.Registry.Suites)),
		testByID:             make(map[string]int, len(c.Tests)),
		requirementByID:      make(map[string]int, len(c.Requirements)),
		requirementsBySource: map[string][]int{},
		requirementsByCode:   map[string][]int{},
		testsOf:              make([][]int, len(c.Requirements)),
	}
	ix.add(c.Tests, c.IDs)
	places := make(map[*trace.Test]int, len(c.Tests))
	for i, t := range c.Tests {
		places[t] = i
		ix.testByID[c.IDs[i]] = i
	}
	ix.listGroupsByFile()
	ids := make([]string, len(c.Requirements))
	for n, r := range c.Requirements {
		ids[n] = r.ID
		ix.requirementByID[r.ID] = n
		ix.requirementsBySource[r.File] = append(ix.requirementsBySource[r.File], n)
		ix.addCodeLinks(n)
		for _, link := range r.Traces {
			if i, ok := places[link.Test]; ok {
				ix.testsOf[n] = append(ix.testsOf[n], i)
				ix.tests[i].proves = append(ix.tests[i].proves, n)
			}
		}
	}
	ix.declared = sync.OnceValue(func() *trace.Declared { return trace.Declare(ids) })
	return ix
}

func (ix *Index) listGroupsByFile() {
	ix.groupsByFile = map[string][]int{}
	for i, g := range ix.groups {
		if g.file != "" {
			ix.groupsByFile[g.file] = append(ix.groupsByFile[g.file], i)
		}
	}
}

// add appends tests, in groups and suite sets of their own.
func (ix *Index) add(tests []*trace.Test, ids []string) {
	type groupKey struct{ file, heir, tier, modules string }
	groups := map[groupKey]int{}
	membership := NewMembership(ix.catalog.Registry)
	ix.tests = slices.Grow(ix.tests, len(tests))
	sets := map[string]int{}
	for i, t := range tests {
		key := groupKey{t.File, heirOf(t), t.Tier, strings.Join(t.Modules, " ")}
		g, known := groups[key]
		if !known {
			g = len(ix.groups)
			groups[key] = g
			tokens := pathTokens(key.modules + " " + t.File)
			ix.groups = append(ix.groups, group{
				file: t.File, heir: key.heir, tier: t.Tier, modules: t.Modules, tokens: tokens, byHand: t.ByHand(),
			})
		}
		suites := membership.Suites(t)
		setKey := strings.Join(suites, " ")
		set, known := sets[setKey]
		if !known {
			set = len(ix.suiteSets)
			sets[setKey] = set
			ix.suiteSets = append(ix.suiteSets, nil)
			for _, id := range suites {
				ix.suiteSets[set] = append(ix.suiteSets[set], slices.Index(ix.suiteIDs(), id))
			}
		}
		for _, n := range ix.suiteSets[set] {
			ix.totals[n].tests++
			ix.totals[n].time += t.Duration
		}
		ix.groups[g].tests = append(ix.groups[g].tests, len(ix.tests))
		ix.tests = append(ix.tests, indexedTest{Test: t, id: ids[i], title: t.FullTitle(), group: g, suiteSet: set})
	}
}

func (ix *Index) suiteIDs() (ids []string) {
	for _, s := range ix.catalog.Registry.Suites {
		ids = append(ids, s.ID)
	}
	return ids
}

// withUnlisted returns the index with a stand-in test for each test file on disk
// that the catalog lacks, as it lacks one that has never run.
func (ix *Index) withUnlisted(t *tree.Tree, runners *runner.Finder) *Index {
	var tests []*trace.Test
	listed := func(file string) bool { return ix.groupsByFile[file] != nil }
	for _, file := range t.TestFiles {
		if listed(file) || slices.ContainsFunc(t.GoTests[file], listed) {
			continue
		}
		test := &trace.Test{Tier: trace.TierUnit, File: file}
		if runners.Of(file, "") == runner.Playwright {
			test.Tier = trace.TierBrowser
		} else if path.Ext(file) == ".R" {
			test.Tier = trace.TierRUnit
		}
		for _, m := range ix.catalog.Registry.Modules {
			if matchesTestFile(m.Tests, file) {
				test.Modules = append(test.Modules, m.Name)
			}
		}
		tests = append(tests, test)
	}
	if tests == nil {
		return ix
	}
	// Other plans share the index, so add must not write to its lists.
	wider := *ix
	wider.tests = slices.Clip(ix.tests)
	wider.groups = slices.Clip(ix.groups)
	wider.suiteSets = slices.Clip(ix.suiteSets)
	wider.totals = slices.Clone(ix.totals)
	wider.add(tests, trace.TestIDs(tests))
	return &wider
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// sortedKeys never returns nil, which JSON would write as null.
func sortedKeys[V any](m map[string]V) []string {
	return append([]string{}, slices.Sorted(maps.Keys(m))...)
}
