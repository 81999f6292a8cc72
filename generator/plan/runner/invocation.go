package runner

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/suite"
	"github.com/provedby/provedby/internal/shell"
)

// The flags of the runners that bear on narrowing a command. A flag that is in no
// list may have a value, and where that leaves doubt the command is not narrowed.
var (
	// switches take no value, so a word after one names tests.
	switches = strings.Fields(`-json -race -short -cover -failfast -trimpath -fullpath -benchmem -a
		-v -vv -q -qq -x -s -l -ra -rA --verbose --quiet --exitfirst --strict-markers --no-header --no-cov --cov-branch
		--run --coverage --typecheck --silent --passWithNoTests --json --ci -i --runInBand --no-cache --forceExit
		--headed --forbid-only --test`)
	// valueFlags have a value, which may be the name of a folder or of a runner.
	valueFlags = strings.Fields(`-coverpkg -tags -run -skip -c -k -m -o -p --cov --rootdir --confcutdir --basetemp
		--ignore --deselect --config --project --exclude --output`)
	// titleFlags choose tests by title, and choosingFlags in some other way.
	titleFlags    = strings.Fields("-run -t --testNamePattern -g --grep")
	choosingFlags = strings.Fields(`-skip -k -m --ignore --ignore-glob --deselect --grep-invert --project
		--selectProjects --exclude --shard --config -c --test-name-pattern --testPathIgnorePatterns`)
	// closingFlags change what a file among the arguments means.
	closingFlags = strings.Fields(`-C --pyargs --root --dir --testPathPattern --testPathPatterns --findRelatedTests
		--onlyChanged --changed --`)
)

// Invocation is a suite's command line that starts a known runner once.
type Invocation struct {
	Runner *Runner
	// Dir is the folder in which the runner starts.
	Dir string

	start
	tree *tree.Tree
	line string
	// targets are the arguments that name tests.
	targets []word
}

// Invoked reads a suite's command line. It returns nil unless the line starts exactly one known runner.
func Invoked(t *tree.Tree, line string) *Invocation {
	var in *Invocation
	dir := "."
	moves := 0
	for _, words := range callsIn(line) {
		if words[0].text == "cd" || words[0].text == "pushd" {
			dir = folderAfter(t, dir, words)
			moves++
		} else if s := startIn(t, dir, words); s != nil && in != nil {
			return nil
		} else if s != nil {
			in = &Invocation{Runner: s.runner, Dir: dir, start: *s, tree: t, line: line}
			// A `cd` in brackets may be over by now.
			in.closed = in.closed || dir == "" || moves > 1 || moves == 1 && strings.Contains(line[:words[0].start], ")")
		}
	}
	if in != nil {
		in.findTargets()
	}
	return in
}

// findTargets finds the arguments that name tests. One that may do so, and cannot be taken out, closes the command.
func (in *Invocation) findTargets() {
	all := slices.Concat(in.script, in.args)
	in.closed = in.closed || has(all, closingFlags...)
	for i, w := range all {
		isValue := i > 0 && takesValue(all[i-1])
		switch {
		case w.isFlag():
		case isValue:
			in.closed = in.closed || in.namesTests(w) && !slices.Contains(valueFlags, all[i-1].text)
		case i >= len(in.script) && (in.namesTests(w) || strings.Contains(w.text, "*")):
			in.targets = append(in.targets, w)
		default:
			in.closed = true
		}
	}
	// A flag at the script's end might take our files for more values.
	tail := in.script[max(0, len(in.script)-2):]
	in.closed = in.closed || slices.ContainsFunc(tail, takesValue)
}

func takesValue(w word) bool {
	return w.isFlag() && w.flag() == w.text && !slices.Contains(switches, w.text)
}

func (in *Invocation) namesTests(w word) bool {
	name := in.pathOf(w)
	return w.text != "" && !path.IsAbs(w.text) && (in.tree.IsFolder(name) || in.tree.Has(name) && tree.IsTest(name))
}

// pathOf returns the file, folder or glob in the project that a target names.
func (in *Invocation) pathOf(target word) string {
	name, _, _ := strings.Cut(target.text, "::")
	return path.Join(in.Dir, strings.TrimSuffix(name, "/..."))
}

// CanNarrow reports whether the command can be told to run just a test file or a Go package.
func (in *Invocation) CanNarrow(name string) bool {
	if in.closed || in.Dir != name && !tree.Inside(name, in.Dir) {
		return false
	}
	inWorkspace := in.tree.Has(path.Join(in.tree.Nearest(in.Dir, "go.work"), "go.work"))
	return in.Runner != Go || inWorkspace || in.tree.Nearest(name, "go.mod") == in.tree.Nearest(in.Dir, "go.mod")
}

// Excludes reports whether the command, as it stands, surely does not run a test file or a Go package.
func (in *Invocation) Excludes(name string) bool {
	holds := func(target word) bool {
		pattern := in.pathOf(target)
		return name == pattern || tree.Inside(name, pattern) || doublestar.MatchUnvalidated(pattern, name)
	}
	return !in.closed && (!in.CanNarrow(name) || in.targets != nil && !slices.ContainsFunc(in.targets, holds))
}

// Chooses reports whether the command has flags by which it may leave out some tests of a file.
func (in *Invocation) Chooses() bool {
	all := slices.Concat(in.script, in.args)
	return has(all, titleFlags...) || has(all, choosingFlags...)
}

// TakesTitles reports whether the command can be narrowed to some tests of a file.
func (in *Invocation) TakesTitles() bool {
	all := slices.Concat(in.script, in.args)
	if in.Runner.Filter == nil || has(all, titleFlags...) || !shell.TakesAnyWord {
		return false
	}
	if in.Runner.filterFlag != jestFilterFlag {
		return true
	}
	// Jest and Vitest report the other tests as skipped, and we can take those out of their JSON alone.
	mentions := func(text string) bool {
		return slices.ContainsFunc(all, func(w word) bool { return strings.Contains(w.text, text) })
	}
	isJSON := slices.ContainsFunc(all, func(w word) bool {
		return w.text == "--json" || w.text == "--reporter=json" || w.text == "json"
	})
	return isJSON && !mentions("junit") && !mentions("ctrf") && !mentions("=tap")
}

// Narrowed returns the command line with files, as Spell wrote them, in the place of its own
// targets. With titles, it runs only those. With no files, it runs what it ran. It is not
// ok where the system's shell cannot be given one of the files.
func (in *Invocation) Narrowed(files, titles []string, addReport bool) (line string, ok bool) {
	var added []string
	var dropped []word
	if files != nil {
		added = in.Runner.Args(files, titles)[len(in.Runner.program):]
		// Some of the tests would not reach a threshold of coverage that is meant for all.
		dropped = slices.DeleteFunc(slices.Clone(in.args), func(w word) bool {
			return !slices.Contains(in.targets, w) && w.text != "--coverage"
		})
		if in.Runner == Pytest && has(in.args, "--cov") {
			added = append(added, "--no-cov")
		}
	}
	text, ok := shell.Words(added)
	if !ok || strings.Contains(text, suite.Placeholder) {
		return "", false
	}
	if addReport {
		text = strings.Join(in.Runner.shellReportArgs(), " ") + " " + text
	}
	return in.spliced(strings.TrimSpace(in.separator+" "+strings.TrimSpace(text)), dropped), true
}

// spliced returns the line without the dropped words, and with text among the runner's arguments.
func (in *Invocation) spliced(text string, dropped []word) string {
	words := slices.Concat(in.launch[len(in.launch)-1:], in.args)
	after := words[0]
	if in.Runner == Node {
		after = words[len(words)-1] // it takes no flag after a file
	}
	if in.targets != nil && dropped != nil {
		after = in.targets[0]
	}
	var line strings.Builder
	done := 0
	for _, w := range words {
		if slices.Contains(dropped, w) {
			line.WriteString(strings.TrimSuffix(in.line[done:w.start], " "))
		} else {
			line.WriteString(in.line[done:w.end])
		}
		done = w.end
		if w == after && text != "" {
			line.WriteString(" " + text)
		}
	}
	return line.String() + in.line[done:]
}

// CanAddReport reports whether arguments alone can make the command write a report.
func (in *Invocation) CanAddReport() bool { return !in.closed && in.Runner.reportEnv == nil }

// shellReportArgs are the words that make the runner write a report, for a shell.
func (r *Runner) shellReportArgs() []string {
	if r == Go {
		return append(slices.Clip(r.reportArgs), ">", suite.Placeholder)
	}
	return r.reportArgs
}
