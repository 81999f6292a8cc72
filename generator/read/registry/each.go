package registry

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/spell"
)

// CodeNoModule is the code of the error for a name under `parents` that is no module's.
const CodeNoModule = "no-module"

// Match is a file or folder that a glob under `each` has matched.
type Match struct{ Glob, Path string }

// Expand returns the registry with a module for each match in place of every entry
// that has `each`. Only then are all names known, so it also checks `parents`.
func (r *Registry) Expand(matchesOf func(entry *Module) []Match) (*Registry, trace.Diagnostics) {
	expanded := *r
	expanded.listed = r.AsListed().Modules
	expanded.Modules = nil
	x := expander{decoder: decoder{Registry: &expanded}, taken: map[string]Module{}, groups: map[string][]string{}}
	for _, m := range expanded.listed {
		if len(m.Each) == 0 {
			x.taken[strings.ToLower(m.Name)] = m
		}
	}
	for _, m := range expanded.listed {
		if len(m.Each) == 0 {
			x.Modules = append(x.Modules, m)
		} else {
			x.addAll(&m, matchesOf(&m))
		}
	}
	for i := range x.Modules {
		x.checkParents(&x.Modules[i])
	}
	return &expanded, x.diags
}

// AsListed returns the registry as it was before Expand.
func (r *Registry) AsListed() *Registry {
	if r.listed == nil {
		return r
	}
	listed := *r
	listed.Modules = r.listed
	return &listed
}

type expander struct {
	decoder
	// taken holds the modules by their names in lower case, since some systems ignore case.
	taken map[string]Module
	// groups lists the modules of each entry that has both `module` and `each`.
	groups map[string][]string
}

// addAll adds the modules of an entry. Matches in which the * stands for the same text are one module.
func (x *expander) addAll(entry *Module, matches []Match) {
	var texts []string
	paths := map[string]Patterns{}
	for _, match := range matches {
		text := match.starText()
		if paths[text] == nil {
			texts = append(texts, text)
		}
		paths[text] = append(paths[text], match.Path)
	}
	// What provedby writes for one match may match too.
	written := map[string]bool{}
	for _, text := range texts {
		written[x.CoverageFile(entry.nameFor(text))] = true
	}
	for _, text := range texts {
		if !written[paths[text][0]] {
			x.add(entry, entry.moduleFor(text, paths[text]))
		}
	}
}

func (x *expander) add(entry *Module, m Module) {
	x.groups[entry.Name] = append(x.groups[entry.Name], m.Name)
	other, isTaken := x.taken[strings.ToLower(m.Name)]
	switch {
	case !isTaken:
		x.taken[strings.ToLower(m.Name)] = m
		x.Modules = append(x.Modules, m)
	case other.Name == m.Name && slices.Equal(other.Matrix.Included(), m.Matrix.Included()):
		// It is listed by itself, with settings of its own.
	default:
		x.faultAt(entry.Line, "%s would be the module %s, and line %d has that name already; "+
			"give this entry a `module:` to start its names with, or leave the match out as %q",
			m.Matrix[0], m.Name, other.Line, "!"+m.Matrix[0])
	}
}

// moduleFor returns the module of the paths in which the * stands for a text.
func (m *Module) moduleFor(text string, paths Patterns) Module {
	const placeholder = "<module>"
	fill := func(globs []string) (filled []string) {
		for _, glob := range globs {
			filled = append(filled, strings.ReplaceAll(glob, placeholder, EscapeGlob(text)))
		}
		return filled
	}
	made := *m
	made.Name = m.nameFor(text)
	made.Title = cmp.Or(strings.ReplaceAll(m.Title, placeholder, text), text)
	made.Each = nil
	made.Scoped = true
	made.Tests = fill(m.Tests)
	made.Sources = fill(m.Sources)
	made.Matches = paths
	made.Matrix = slices.Clone(paths)
	for _, glob := range m.Each.Excluded() {
		made.Matrix = append(made.Matrix, "!"+glob) // it may lie in a folder that matched
	}
	return made
}

// nameFor makes a safe name of any text. Where letters are lost, a hash tells names apart.
func (m *Module) nameFor(text string) string {
	var name strings.Builder
	name.WriteString(m.Name + "-")
	isLossy := false
	for _, c := range norm.NFD.String(text) {
		isWordy := unicode.IsLetter(c) || unicode.IsDigit(c)
		switch {
		case unicode.IsMark(c): // an accent
		case c <= unicode.MaxASCII && (isWordy || strings.ContainsRune("._-", c)):
			name.WriteRune(c)
		case isWordy:
			isLossy = true
		case !strings.HasSuffix(name.String(), "-"):
			name.WriteByte('-')
		}
	}
	safe := strings.Trim(name.String(), "._-")
	if isLossy || safe == m.Name {
		hash := sha256.Sum256([]byte(norm.NFC.String(text)))
		safe = strings.TrimPrefix(fmt.Sprintf("%s-%x", safe, hash[:3]), "-")
	}
	return safe
}

// starText returns what the glob's first * stands for in the path. Where that is
// nothing, as it may be for **, it returns the last name before it, or else the file's.
func (m Match) starText() string {
	before, after, _ := strings.Cut(m.Glob, "*")
	after, isDeep := strings.CutPrefix(after, "*")
	start := literalStart(before, m.Path)
	rest := m.Path[len(start):]
	for end := len(rest); end > 0; end-- {
		if (isDeep || !strings.Contains(rest[:end], "/")) && doublestar.MatchUnvalidated(after, rest[end:]) {
			return rest[:end]
		}
	}
	return path.Base(cmp.Or(start, strings.TrimSuffix(m.Path, path.Ext(m.Path)), m.Path))
}

// literalStart returns the longest start of a path that a glob with no * matches.
func literalStart(glob, name string) string {
	for end := len(name); end > 0; end-- {
		if doublestar.MatchUnvalidated(glob, name[:end]) {
			return name[:end]
		}
	}
	return ""
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// EscapeGlob returns the glob that matches only the given path.
func EscapeGlob(name string) string { return globEscaper.Replace(name) }

// checkParents reports the parents that are no modules. The name of an entry with
// `each` stands for all of its modules.
func (x *expander) checkParents(m *Module) {
	var parents []string
	for _, name := range m.Parents {
		switch {
		case name != "" && x.taken[strings.ToLower(name)].Name == name:
			parents = append(parents, name)
		case name != "" && x.groups[name] != nil:
			parents = append(parents, x.groups[name]...)
		default:
			var names []string
			for _, other := range x.Modules {
				names = append(names, other.Name)
			}
			x.diags.Errorf(CodeNoModule, x.File, m.Line,
				"`parents` names %q, which is no module; did you mean %q?", name, spell.Nearest(name, names))
		}
	}
	m.Parents = parents
}
