package plan

import (
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/provedby/provedby/generator/trace"
)

// Index is a catalog that is prepared for planning. Build a new one when the
// catalog changes. It is safe for concurrent use.
type Index struct {
	catalog Catalog
	tests   []entry
	groups  []group
	// suiteSets are the distinct lists of suites that select a test.
	suiteSets [][]int
	suites    []suiteTotals

	byID       map[string]int
	byFile     map[string][]int // groups
	behaviours map[string]int
	witnesses  [][]int          // the tests of each requirement
	rows       map[string][]int // the requirements of each matrix
	declared   func() *trace.Declared
}

type entry struct {
	*trace.Test
	id, title       string
	group, suiteSet int
	proves          []int
}

// group is tests that a changed path selects all together or not at all.
type group struct {
	file, tier string
	modules    []string
	tokens     []string
	tests      []int
}

type suiteTotals struct {
	tests int
	time  time.Duration
}

// NewIndex prepares a catalog.
func NewIndex(c Catalog) *Index {
	if c.IDs == nil {
		c.IDs = trace.TestIDs(c.Tests)
	}
	ix := &Index{
		catalog: c, suites: make([]suiteTotals, len(c.Registry.Suites)), byID: make(map[string]int, len(c.Tests)), byFile: map[string][]int{},
		behaviours: make(map[string]int, len(c.Requirements)), witnesses: make([][]int, len(c.Requirements)), rows: map[string][]int{},
	}
	ix.add(c.Tests, c.IDs)
	places := make(map[*trace.Test]int, len(c.Tests))
	for i, t := range c.Tests {
		places[t], ix.byID[c.IDs[i]] = i, i
	}
	for i := range ix.groups {
		if file := ix.groups[i].file; file != "" {
			ix.byFile[file] = append(ix.byFile[file], i)
		}
	}
	ids := make([]string, len(c.Requirements))
	for n, r := range c.Requirements {
		ids[n], ix.behaviours[r.ID], ix.rows[r.File] = r.ID, n, append(ix.rows[r.File], n)
		for _, tr := range r.Traces {
			if i, ok := places[tr.Test]; ok {
				ix.witnesses[n], ix.tests[i].proves = append(ix.witnesses[n], i), append(ix.tests[i].proves, n)
			}
		}
	}
	ix.declared = sync.OnceValue(func() *trace.Declared { return trace.Declare(ids) })
	return ix
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (ix *Index) add(tests []*trace.Test, ids []string) {
	reg := ix.catalog.Registry
	membership := NewMembership(reg)
	groups, sets := map[[3]string]int{}, map[string]int{}
	ix.tests = slices.Grow(ix.tests, len(tests))
	for i, t := range tests {
		key := [3]string{t.File, t.Tier, strings.Join(t.Modules, " ")}
		g, ok := groups[key]
		if !ok {
			g, groups[key] = len(ix.groups), len(ix.groups)
			ix.groups = append(ix.groups, group{file: t.File, tier: t.Tier, modules: t.Modules, tokens: pathTokens(key[2] + " " + t.File)})
		}
		suites := membership.Suites(t)
		set, ok := sets[strings.Join(suites, " ")]
		if !ok {
			set, sets[strings.Join(suites, " ")] = len(ix.suiteSets), len(ix.suiteSets)
			ix.suiteSets = append(ix.suiteSets, nil)
			for n := range reg.Suites {
				if slices.Contains(suites, reg.Suites[n].ID) {
					ix.suiteSets[set] = append(ix.suiteSets[set], n)
				}
			}
		}
		for _, n := range ix.suiteSets[set] {
			ix.suites[n].tests++
			ix.suites[n].time += t.Duration
		}
		ix.groups[g].tests = append(ix.groups[g].tests, len(ix.tests))
		ix.tests = append(ix.tests, entry{Test: t, id: ids[i], title: t.FullTitle(), group: g, suiteSet: set})
	}
}

// withUnlisted returns the index with one stand-in for each test file on disk
// of which the catalog has no test, as a file has until it first runs.
func (ix *Index) withUnlisted(t *tree, runnerOf func(file, tier string) *runner) *Index {
	var tests []*trace.Test
	listed := func(file string) bool { return ix.byFile[file] != nil }
	for _, file := range t.testFiles {
		if listed(file) || slices.ContainsFunc(t.goTests[file], listed) {
			continue
		}
		test := &trace.Test{Tier: trace.TierUnit, File: file}
		if runnerOf(file, "") == playwright {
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
	wider := *ix
	wider.tests, wider.groups, wider.suiteSets, wider.suites = slices.Clip(ix.tests), slices.Clip(ix.groups), slices.Clip(ix.suiteSets), slices.Clone(ix.suites)
	wider.add(tests, trace.TestIDs(tests))
	return &wider
}

// nodeOf is where a test's file stands in the graph. The language is other for
// a file that no graph knows.
func (t *tree) nodeOf(file string) (node, language) {
	switch lang := languageOf(file); {
	case t.goTests[file] != nil:
		return node{goTestsNode, file}, golang
	case lang == golang:
		return node{goTestsNode, path.Dir(file)}, golang
	case lang == script && t.has(file):
		return node{fileNode, file}, script
	default:
		return node{fileNode, file}, other
	}
}
