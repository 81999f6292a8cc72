package plan

import (
	"context"
	"path"
	"slices"

	"github.com/provedby/provedby/generator/plan/imports"
	"github.com/provedby/provedby/generator/plan/tree"
)

// byKind deals with the changed paths whose kind says what they need, and returns the rest.
func (d *draft) byKind(ctx context.Context, c *change) (rest []string) {
	d.plan.Paths = sortedKeys(c.files)
	if c.noHistory != "" {
		d.giveUp(c.noHistory)
	}
	defer c.closeBase()
	for _, name := range d.plan.Paths {
		switch kind := globalKind(d.registry, d.tree, name); {
		case d.requirementsIn(name) != nil:
			d.byRows(ctx, c, name)
		case kind != "":
			d.giveUp(name + " is " + kind)
		case tree.Under(name, ".provedby", "_site", "provedby-reports"):
			d.skip("path", name, "it is output of provedby's own")
		case tree.Under(name, "__pycache__"):
			d.skip("path", name, "it is Python's cache")
		default:
			isBaseline := d.byBaseline(name)
			if !isBaseline || tree.LanguageOf(name) != tree.Other { // code may be imported too
				rest = append(rest, name)
			}
		}
	}
	return rest
}

// byBaseline selects the tests whose screenshot or artifact a file is, and reports whether there are any.
func (d *draft) byBaseline(name string) bool {
	dir := path.Dir(name)
	if dir != d.registry.EvidenceDir(path.Base(dir)) {
		return false
	}
	base := path.Base(name)
	return d.pickWhere(RankNamed, name+" is its baseline", func(t *indexedTest) bool {
		return slices.Contains(t.Screenshots(), base) || slices.Contains(t.Artifacts(), base)
	})
}

// byPaths selects by a test's own file, by imports and, where those cannot tell, by guesses.
// A path that none of these explains selects everything.
func (d *draft) byPaths(graph *imports.Graph, paths []string) {
	owned, reached := d.byImports(graph, paths)
	guess := newGuesser(d, graph)
	for _, name := range paths {
		imported := graph.IsImported(name)
		claimed := d.byClaims(name)
		fault := graph.Faults[tree.LanguageOf(name)]
		switch {
		case fault != "":
			d.giveUp("the imports of " + name + " are unknown: " + fault)
		case owned[name] || tree.IsTest(name) && imported:
			// Its tests are selected already.
		case isDocumentation(name) || isStored(d.registry, name):
			inSources := !isNotice(name) && !isStored(d.registry, name) && guess.bySources(name, imported)
			if !imported && !reached[name] && !inSources {
				d.skip("path", name, "documentation affects no test")
			}
		case tree.IsTest(name) && !d.tree.Has(name):
			d.skip("path", name, "it is a test file that is gone")
		default:
			inSources := guess.bySources(name, imported)
			byToken := guess.byTokens(name, imported)
			guess.pickUnplaced(name)
			if !imported && !inSources && !byToken && !claimed {
				d.giveUp(unexplained(name))
			}
		}
	}
}

func unexplained(name string) string {
	if tree.LanguageOf(name) == tree.Other {
		return "nothing explains " + name + ": no import that can be read leads to it, " +
			"and no module with tests has it in its `sources`"
	}
	return "nothing explains " + name + ": no test imports it, " +
		"is of a module that has it as a source, or shares a path token with it"
}

// byImports selects the tests whose own file or snapshot is one of the paths, and those that
// depend on one. It returns the paths of the first kind as owned, and of the second as reached.
func (d *draft) byImports(graph *imports.Graph, paths []string) (owned, reached map[string]bool) {
	owned = map[string]bool{}
	reached = map[string]bool{}
	pathsOf := map[string][]string{} // by test file
	code := ""
	for _, name := range paths {
		pathsOf[name] = append(pathsOf[name], name)
		if owner := snapshotOwner(name); owner != "" {
			pathsOf[owner] = append(pathsOf[owner], name)
		}
		if code == "" && mayBeImported(d.registry, name) {
			code = name
		}
	}
	reach := graph.Reach(paths, code)
	for _, g := range d.groups {
		for _, name := range pathsOf[g.file] {
			owned[name] = true
			if name == g.file {
				d.pick("its file changed", g.tests...)
			} else {
				d.pick("its snapshot "+name+" changed", g.tests...)
			}
		}
		if route, found := reach.To(g.file); found {
			d.pickAt(RankOther, route.Reason(), g.tests...)
			if route.IsDirect() {
				d.raise(closeness{rank: RankDirect}, g.tests...)
			}
			reached[route.Changed] = true
		}
	}
	return owned, reached
}
