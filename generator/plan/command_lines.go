package plan

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan/runner"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/suite"
	"github.com/provedby/provedby/internal/shell"
)

// maxLine keeps the files or the titles of one command within what Windows takes.
const maxLine = 6000

// batch is the files of one command, with the titles to keep to, if any.
type batch struct {
	place
	files, titles []string
	size          int
}

// place is what the files of one command have in common.
type place struct {
	starter
	dir      string
	filtered bool
}

// startDir is where a runner starts for the tests in a folder: where its suite
// starts it, else by its configuration, else in their workspace.
func (c *commands) startDir(by starter, folder string) string {
	switch {
	case by.suite != noSuite:
		return c.invocations[by.suite].Dir
	case by.runner == runner.Go:
		return c.tree.Nearest(folder, "go.mod")
	default:
		return cmp.Or(by.runner.ConfigDir(c.tree, folder), c.tree.Nearest(folder, manifests...))
	}
}

// batches gathers the units into few commands.
func (c *commands) batches() (all []*batch) {
	startDirs := map[place]string{} // by the tests' own folder
	latest := map[place]*batch{}
	keys := slices.SortedFunc(maps.Keys(c.units), func(a, b unitKey) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.suite, b.suite), cmp.Compare(a.tier, b.tier))
	})
	for _, key := range keys {
		u := c.units[key]
		own := place{starter: key.starter, dir: path.Dir(key.name)}
		if key.runner == runner.Go {
			own.dir = key.name
		}
		if startDirs[own] == "" {
			startDirs[own] = c.startDir(key.starter, own.dir)
		}
		at := place{starter: key.starter, dir: startDirs[own]}
		file := key.runner.Spell(path.Clean(strings.TrimPrefix(key.name+"/", at.dir+"/")))
		size := len(file) + 1
		if !u.whole {
			if filterSize := len(key.runner.Filter(u.titles)); filterSize <= maxLine {
				at.filtered = true
				size += filterSize
			}
		}
		b := latest[at]
		if b == nil || b.size+size > maxLine {
			b = &batch{place: at}
			latest[at] = b
			all = append(all, b)
		}
		b.size += size
		b.files = append(b.files, file)
		if at.filtered {
			b.titles = append(b.titles, u.titles...)
		}
	}
	return all
}

// unlisted leaves it to the runners to find their tests, where everything is selected. A bare runner
// that would also find the tests of a suite, or of another tier, keeps its list of files.
func unlisted(batches []*batch) (kept []*batch) {
	seen := map[place]bool{}
	for _, b := range batches {
		overlaps := func(other *batch) bool {
			return other.runner == b.runner && other.dir == b.dir && other.starter != b.starter
		}
		if b.suite == noSuite && slices.ContainsFunc(batches, overlaps) {
			kept = append(kept, b)
		} else if !seen[b.place] {
			seen[b.place] = true
			kept = append(kept, &batch{place: b.place})
		}
	}
	return kept
}

func (c *commands) list() []Command {
	batches := c.batches()
	if c.everything {
		batches = unlisted(batches)
	}
	narrowed := map[*batch]registry.Suite{}
	for _, b := range batches {
		if b.suite != noSuite {
			s, ok := c.narrow(b)
			narrowed[b] = s
			c.whole[b.suite] = c.whole[b.suite] || !ok
		}
	}
	list := []Command{}
	for _, b := range batches {
		if b.suite == noSuite {
			list = append(list, bareCommand(b))
		} else if !c.whole[b.suite] {
			command := suiteCommand(narrowed[b], b.runner)
			command.titles = b.titles
			command.narrowed = b.files != nil
			list = append(list, command)
		}
	}
	for n := range c.suites {
		if c.whole[n] {
			list = append(list, c.wholeCommand(n))
		}
	}
	return list
}

// narrow returns a batch's suite with a command that runs just the batch, if there is one.
func (c *commands) narrow(b *batch) (s registry.Suite, ok bool) {
	s = withoutOwnReport(c.suites[b.suite], b.dir)
	if in := runner.Invoked(c.tree, s.Run); in != nil {
		s.Run, ok = in.Narrowed(b.files, b.titles, !leavesReport(&s))
	}
	return s, ok
}

func (c *commands) wholeCommand(n int) Command {
	s := c.suites[n]
	in := c.invocations[n]
	if in == nil {
		return suiteCommand(s, nil)
	}
	if !leavesReport(&s) && in.CanAddReport() {
		s.Run, _ = in.Narrowed(nil, nil, true) // with no files, it is ok
	}
	return suiteCommand(s, in.Runner)
}

func bareCommand(b *batch) Command {
	args := b.runner.Args(b.files, b.titles)
	line := shell.Join(args)
	if b.dir != "." {
		line = "(cd " + shell.Quote("./"+b.dir) + " && " + line + ")"
	}
	return Command{
		Line: line, Dir: b.dir, Args: args, runner: b.runner, tier: b.tier, titles: b.titles, narrowed: b.files != nil,
	}
}

func suiteCommand(s registry.Suite, r *runner.Runner) Command {
	line := shell.Fill(s.Run, suite.Placeholder, s.ID+"-report.json")
	return Command{Line: line, Dir: ".", Args: []string{"sh", "-c", line}, suite: &s, runner: r}
}

// withoutOwnReport returns a suite that writes to {report} where its command names its `report:`.
// Other commands take that file for a whole run, so a run of some tests must not replace it.
func withoutOwnReport(s registry.Suite, dir string) registry.Suite {
	if s.Report == "" || dir != "." {
		return s
	}
	named := regexp.MustCompile(`([\s=>:"'])(?:\./)?` + regexp.QuoteMeta(s.Report) + `($|[\s;&|)"'])`)
	moved := named.ReplaceAllString(s.Run, "${1}"+suite.Placeholder+"${2}")
	if moved != s.Run && !strings.Contains(moved, s.Report) {
		s.Run = moved
		s.Report = ""
	}
	return s
}
