package runner

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/trace"
)

// scriptRunners are those of JavaScript, in the order in which they are tried.
var scriptRunners = []*Runner{Playwright, Vitest, Jest, Node}

// first returns the first of scriptRunners that has a module which fits, or nil.
func first(fits func(r *Runner, module string) bool) *Runner {
	for _, r := range scriptRunners {
		for _, module := range r.modules {
			if fits(r, module) {
				return r
			}
		}
	}
	return nil
}

// Imported returns the runner that has one of these modules, or nil.
func Imported(modules ...string) *Runner {
	return first(func(_ *Runner, module string) bool { return slices.Contains(modules, module) })
}

// ConfiguredBy returns the runner whose configuration a file is, or nil.
func ConfiguredBy(file string) *Runner {
	stem := tree.Stem(path.Base(file))
	return first(func(r *Runner, _ string) bool { return slices.Contains(r.configs, stem) && tree.IsScript(file) })
}

// ConfigDir returns the first folder, from dir upwards, that holds the runner's configuration, or "".
func (r *Runner) ConfigDir(t *tree.Tree, dir string) string {
	for dir := range tree.Upwards(dir) {
		for _, config := range r.configs {
			for _, ext := range tree.ScriptExtensions {
				if t.Has(path.Join(dir, config+ext)) {
					return dir
				}
			}
		}
	}
	return ""
}

// Cache remembers which runner each test file imports, from one tree to the next.
// It is safe for concurrent use.
type Cache struct{ files sync.Map }

type cached struct {
	stamp  tree.Stamp
	runner *Runner
}

// Finder finds the runners of one tree's test files. It is not safe for concurrent use.
type Finder struct {
	cache     *Cache
	tree      *tree.Tree
	manifests map[string]tree.Manifest
}

// In returns a finder for a tree.
func (c *Cache) In(t *tree.Tree) *Finder { return &Finder{c, t, map[string]tree.Manifest{}} }

// Of returns the runner of a test file, or nil if that is unknown.
func (f *Finder) Of(file, tier string) *Runner {
	switch _, language := f.tree.UnitOf(file); {
	case language == tree.Go:
		return Go
	case path.Ext(file) == ".py" && f.tree.Has(file) && tree.IsTest(file):
		return Pytest
	case language != tree.JavaScript:
		return nil
	}
	if r := f.importedBy(file); r != nil {
		return r
	}
	// The file has its runner from globals, or through a fixture, so a package.json must tell.
	inBrowser := tier == trace.TierBrowser || tier == "e2e" || tree.Under(file, "e2e")
	for dir := range tree.Upwards(path.Dir(file)) {
		m, read := f.manifests[dir]
		if !read {
			m = f.tree.Manifest(dir)
			f.manifests[dir] = m
		}
		declared := first(func(r *Runner, module string) bool {
			return (m.Dev[module] != "" || m.Needs[module] != "") && (r == Playwright) == inBrowser
		})
		if declared != nil {
			return declared
		}
	}
	return nil
}

func (f *Finder) importedBy(file string) *Runner {
	stamp := f.tree.Stamp(file)
	entry, _ := f.cache.files.Load(file)
	if known, ok := entry.(cached); ok && known.stamp == stamp {
		return known.runner
	}
	source, _ := f.tree.Source(file) // a file that cannot be read imports nothing
	text := strings.ReplaceAll(string(source), `"`, "'")
	r := first(func(_ *Runner, module string) bool {
		return strings.Contains(text, "from '"+module+"'") || strings.Contains(text, "require('"+module+"')")
	})
	f.cache.files.Store(file, cached{stamp, r})
	return r
}
