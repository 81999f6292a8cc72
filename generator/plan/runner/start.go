package runner

import (
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan/tree"
)

var (
	// launchers start the program that their arguments name, in the same folder.
	launchers = strings.Fields(`python py pypy uv uvx poetry pipenv pdm hatch rye pixi conda mamba micromamba coverage
		npx npm pnpm yarn bun bunx node go env cross-env dotenv c8 nyc xvfb-run time timeout nice exec`)
	// packageManagers also run the scripts of a package.json.
	packageManagers = strings.Fields("npm pnpm yarn bun")
	// movingFlags make a launcher start its program in another folder.
	movingFlags = strings.Fields("-C --chdir --cwd --dir --directory --prefix -F --filter -r --recursive " +
		"-w --workspace workspace --workspaces workspaces")
)

// start is the place where a command line starts a runner.
type start struct {
	runner *Runner
	// launch are the words up to the runner's name, and args those after it.
	launch, args []word
	// script holds the arguments that a script of package.json gives the runner, before args.
	script []word
	// separator is "--" where the launcher needs that before the runner's arguments, and the line lacks it.
	separator string
	// closed says that an argument which is added would not reach the runner as it is meant.
	closed bool
}

// startIn finds the runner that one command starts in the folder dir. It returns nil for any other command.
func startIn(t *tree.Tree, dir string, words []word) *start {
	if s := scriptStart(t, dir, words); s != nil {
		return s
	}
	return directStart(words)
}

func directStart(words []word) *start {
	isLaunched := slices.Contains(launchers, strings.TrimRight(words[0].program(), "0123456789."))
	// The last name counts, as in `uv run --with pytest pytest`.
	for i := len(words) - 1; i >= 0; i-- {
		r, length := runnerAt(words[i:])
		isValue := i > 0 && slices.Contains(valueFlags, words[i-1].text) && words[i-1].text != "-m"
		if r == nil || isValue || i > 0 && !isLaunched {
			continue
		}
		s := &start{runner: r, launch: words[:i+length], args: words[i+length:]}
		if has(s.launch, "install", "add") {
			return nil
		}
		if words[i].program() == "gotestsum" || words[0].program() == "npm" && !has(s.launch, "--") {
			s.passSeparator()
		}
		s.closed = has(s.launch, movingFlags...) || has(s.launch, "--packages", "--raw-command")
		return s
	}
	return nil
}

// runnerAt returns the runner that the first words name, and how many words those are.
func runnerAt(words []word) (r *Runner, length int) {
	next := ""
	if len(words) > 1 {
		next = words[1].text
	}
	switch name := strings.TrimSuffix(words[0].program(), ".js"); {
	case name == "pytest" || name == "py.test":
		return Pytest, 1
	case name == "go" && next == "test":
		return Go, 2
	case name == "gotestsum":
		return Go, 1
	case name == "vitest" && next == "run":
		return Vitest, 2
	case name == "vitest":
		return Vitest, 1
	case name == "jest":
		return Jest, 1
	case name == "playwright" && next == "test":
		return Playwright, 2
	case name == "node" && has(words, "--test"):
		return Node, 1
	default:
		return nil, 0
	}
}

// scriptStart is startIn for a command such as `npm test`, whose script starts the runner.
func scriptStart(t *tree.Tree, dir string, words []word) *start {
	manager := words[0].program()
	name := slices.IndexFunc(words[1:], func(w word) bool {
		return !w.isFlag() && w.text != "run" && w.text != "run-script"
	}) + 1
	if !slices.Contains(packageManagers, manager) || name == 0 || manager == "bun" && !has(words[:name], "run") {
		return nil
	}
	text := t.Manifest(dir).Scripts[words[name].text]
	calls := callsIn(text)
	if calls == nil {
		return nil
	}
	last := calls[len(calls)-1] // a package manager adds its arguments to the script's end
	inner := directStart(last)
	if inner == nil {
		return nil
	}
	s := &start{runner: inner.runner, launch: words[:name+1], args: words[name+1:], script: inner.args}
	if manager == "npm" || has(s.args, "--") {
		s.passSeparator()
	}
	moves := slices.ContainsFunc(calls, func(call []word) bool { return call[0].text == "cd" })
	s.closed = inner.closed || inner.separator != "" || moves || has(s.launch, movingFlags...) ||
		strings.TrimSpace(text[last[len(last)-1].end:]) != ""
	return s
}

// passSeparator leaves the words up to "--" to the launcher.
func (s *start) passSeparator() {
	end := slices.IndexFunc(s.args, func(w word) bool { return w.text == "--" }) + 1
	if end == 0 {
		end = len(s.args)
		s.separator = "--"
	}
	s.launch = slices.Concat(s.launch, s.args[:end])
	s.args = s.args[end:]
}

// has reports whether one of the words is one of the texts, or is that flag with a value.
func has(words []word, texts ...string) bool {
	return slices.ContainsFunc(words, func(w word) bool { return slices.Contains(texts, w.flag()) })
}

// folderAfter returns the folder to which a `cd` leads from dir, or "" if that is none of the project.
func folderAfter(t *tree.Tree, dir string, cd []word) string {
	if len(cd) != 2 || path.IsAbs(cd[1].text) || !t.IsFolder(path.Join(dir, cd[1].text)) {
		return ""
	}
	return path.Join(dir, cd[1].text)
}
