package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan/runner"
	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/suite"
	"github.com/provedby/provedby/internal/shell"
)

const (
	// maxLine keeps the files or the titles of one command within what Windows takes.
	maxLine = 6000
	// uncounted stands for the number of a file's tests where that is unknown.
	uncounted = -1
)

// commands gathers tests into few command lines.
type commands struct {
	tree    *tree.Tree
	runners *runner.Finder
	// everything leaves it to each runner to find its tests.
	everything bool
	// units holds the tests to run in each file or Go package.
	units  map[string]*unit
	suites []*registry.Suite
}

type unit struct {
	runner *runner.Runner
	whole  bool
	titles []string
}

func newCommands(t *tree.Tree, runners *runner.Finder, everything bool) *commands {
	return &commands{tree: t, runners: runners, everything: everything, units: map[string]*unit{}}
}

// add asks for tests of a file that has inFile tests, and reports whether its runner
// is known. An empty title stands for the whole file.
func (c *commands) add(file, tier string, titles []string, inFile int) bool {
	r := c.runners.Of(file, tier)
	if r == nil {
		return false
	}
	name, _ := c.tree.UnitOf(file)
	if name != file {
		inFile = uncounted // the Go package has other files too
	}
	if c.units[name] == nil {
		c.units[name] = &unit{runner: r}
	}
	u := c.units[name]
	u.titles = append(u.titles, titles...)
	if len(u.titles) == inFile || c.everything || r.Filter == nil || slices.Contains(titles, "") {
		u.whole = true
	}
	return true
}

// addSuite asks for a suite's own command, and reports whether it has one that may run.
func (c *commands) addSuite(s *registry.Suite) bool {
	if s.Run == "" || s.Disabled() || s.Paid() {
		return false
	}
	c.suites = appendNew(c.suites, s)
	return true
}

// batch is the files of one command, with the titles to keep to, if any.
type batch struct {
	place
	files, titles []string
	size          int
}

// place is what the files of one command have in common.
type place struct {
	runner   *runner.Runner
	dir      string
	filtered bool
}

// startDir is where a runner starts for the tests in a folder: by its
// configuration, else in their workspace.
func (c *commands) startDir(r *runner.Runner, folder string) string {
	if r == runner.Go {
		return c.tree.Nearest(folder, "go.mod")
	}
	return cmp.Or(r.ConfigDir(c.tree, folder), c.tree.Nearest(folder, manifests...))
}

func (c *commands) batches() (all []*batch) {
	startDirs := map[place]string{} // by the tests' own folder
	latest := map[place]*batch{}
	for _, name := range sortedKeys(c.units) {
		u := c.units[name]
		own := place{runner: u.runner, dir: path.Dir(name)}
		if u.runner == runner.Go {
			own.dir = name
		}
		if startDirs[own] == "" {
			startDirs[own] = c.startDir(u.runner, own.dir)
		}
		at := place{runner: u.runner, dir: startDirs[own]}
		file := u.runner.Spell(path.Clean(strings.TrimPrefix(name+"/", at.dir+"/")))
		size := len(file) + 1
		if !u.whole {
			if filterSize := len(u.runner.Filter(u.titles)); filterSize <= maxLine {
				at.filtered = true
				size += filterSize
			}
		}
		b := latest[at]
		if b == nil || b.size+size > maxLine && !c.everything {
			b = &batch{place: at}
			latest[at] = b
			all = append(all, b)
		}
		b.size += size
		if !c.everything {
			b.files = append(b.files, file)
		}
		if at.filtered {
			b.titles = append(b.titles, u.titles...)
		}
	}
	return all
}

func (c *commands) list() []Command {
	list := []Command{}
	for _, b := range c.batches() {
		args := b.runner.Args(b.files, b.titles)
		line := shell.Join(args)
		if b.dir != "." {
			line = "(cd " + shell.Quote("./"+b.dir) + " && " + line + ")"
		}
		list = append(list, Command{Line: line, Dir: b.dir, Args: args, runner: b.runner})
	}
	slices.SortFunc(c.suites, func(a, b *registry.Suite) int { return cmp.Compare(a.ID, b.ID) })
	for _, s := range c.suites {
		line := shell.Fill(s.Run, suite.Placeholder, s.ID+"-report.json")
		list = append(list, Command{Line: line, Dir: ".", Args: []string{"sh", "-c", line}, suite: s})
	}
	return list
}
