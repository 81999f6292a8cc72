package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/internal/shell"
)

// maxLine keeps the files or the titles of one command within what Windows takes.
const maxLine = 6000

// commands gathers tests into few command lines.
type commands struct {
	tree     *tree
	runnerOf func(file, tier string) *runner
	// everything leaves it to each runner to find its tests.
	everything bool
	files      map[string]*wanted
	suites     []*registry.Suite
}

// wanted is the tests to run in one file.
type wanted struct {
	runner *runner
	whole  bool
	titles []string
}

func newCommands(t *tree, runnerOf func(file, tier string) *runner, everything bool) *commands {
	return &commands{tree: t, runnerOf: runnerOf, everything: everything, files: map[string]*wanted{}}
}

// add reports whether the file's runner is known. An empty title is the whole
// file, and so are as many titles as the file has tests, if that is known.
func (c *commands) add(file, tier string, titles []string, inFile int) bool {
	r := c.runnerOf(file, tier)
	if r == nil {
		return false
	}
	if n, _ := c.tree.nodeOf(file); n.name != file {
		file, inFile = n.name, -1 // one file of a Go package
	}
	w := cmp.Or(c.files[file], &wanted{runner: r})
	c.files[file] = w
	if w.whole = w.whole || len(w.titles)+len(titles) == inFile || c.everything || r.filter == nil || slices.Contains(titles, ""); !w.whole {
		w.titles = append(w.titles, titles...)
	}
	return true
}

// addSuite reports whether the suite has a command of its own.
func (c *commands) addSuite(s *registry.Suite) bool {
	if s.Run == "" || s.Disabled() || s.Paid() {
		return false
	}
	c.suites = appendNew(c.suites, s)
	return true
}

// dir is where a runner starts for a file: by its configuration, else in the
// file's workspace.
func (c *commands) dir(r *runner, file string) string {
	if r == goTest {
		return c.tree.nearest(file+"/x", "go.mod")
	}
	for dir := range ancestors(file) {
		for _, config := range r.configs {
			if slices.ContainsFunc(scriptExtensions, func(ext string) bool { return c.tree.has(path.Join(dir, config+ext)) }) {
				return dir
			}
		}
	}
	return c.tree.nearest(file, manifests...)
}

// batch is the files of one command, with the titles to keep to, if any.
type batch struct {
	place
	files, titles []string
	size          int
}

// place is what the files of one command have in common.
type place struct {
	runner   *runner
	dir      string
	filtered bool
}

func (c *commands) batches() []*batch {
	var all []*batch
	dirs := map[place]string{} // by a test's own folder
	open := map[place]*batch{}
	for _, file := range sortedKeys(c.files) {
		w := c.files[file]
		r, folder := w.runner, place{runner: w.runner, dir: path.Dir(file)}
		if dirs[folder] == "" || r == goTest {
			dirs[folder] = c.dir(r, file)
		}
		at := place{runner: r, dir: dirs[folder]}
		arg := r.file(path.Clean(strings.TrimPrefix(file+"/", at.dir+"/")))
		size := len(arg) + 1
		if !w.whole {
			if filter := r.filter(w.titles); len(filter[1]) <= maxLine {
				at.filtered, size = true, size+len(filter[1])
			}
		}
		if open[at] == nil || open[at].size+size > maxLine && !c.everything {
			open[at] = &batch{place: at}
			all = append(all, open[at])
		}
		b := open[at]
		if b.files, b.size = append(b.files, arg), b.size+size; at.filtered {
			b.titles = append(b.titles, w.titles...)
		}
	}
	return all
}

func (c *commands) list() []Command {
	list := []Command{}
	for _, b := range c.batches() {
		r := b.runner
		command := Command{Dir: b.dir, Args: slices.Clone(r.start), runner: r}
		switch {
		case b.filtered:
			command.Args = slices.Concat(r.start, r.filter(b.titles), r.files, b.files)
		case !c.everything:
			command.Args = slices.Concat(r.start, r.files, b.files)
		case r == goTest:
			command.Args = append(command.Args, "./...")
		}
		if command.Line = quoteAll(command.Args); b.dir != "." {
			command.Line = "(cd " + shell.Quote("./"+b.dir) + " && " + command.Line + ")"
		}
		list = append(list, command)
	}
	slices.SortFunc(c.suites, func(a, b *registry.Suite) int { return cmp.Compare(a.ID, b.ID) })
	for _, s := range c.suites {
		line := shell.Fill(s.Run, "{report}", s.ID+"-report.json")
		list = append(list, Command{Line: line, Dir: ".", Args: []string{"sh", "-c", line}, suite: s})
	}
	return list
}

func quoteAll(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = shell.Quote(arg)
	}
	return strings.Join(quoted, " ")
}
