package imports

import (
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/read/claims"
	"github.com/provedby/provedby/internal/textfile"
)

var (
	// namedImporters import the module that their first argument names.
	namedImporters = strings.Fields("import_module __import__ importorskip run_module import_string")
	// blindImporters load code that no import names.
	blindImporters = strings.Fields(`spec_from_file_location SourceFileLoader load_source load_module run_path
		walk_packages iter_modules entry_points iter_entry_points load_entry_point autodiscover_tasks`)
	// frameworks load a project's modules by their own rules.
	frameworks = strings.Fields("django pytest_django lazy_loader stevedore odoo")
	// outsideDrivers are the modules with which a test runs code in another process.
	outsideDrivers = strings.Fields("subprocess pexpect plumbum sh playwright selenium")
	// sessionHooks act on all of a run's tests, whichever conftest.py has them.
	sessionHooks = strings.Fields(`pytest_addoption pytest_configure pytest_sessionstart pytest_sessionfinish
		pytest_collection_modifyitems`)
)

// module is what one Python file says, whatever other files there are.
type module struct {
	stamp tree.Stamp
	// imports are the dotted names that it imports. A relative one keeps its leading dots.
	// `from a import b` gives "a.b", since b may be a module.
	imports []string
	// names are its strings that could name a module, as in mock.patch("a.b"), and paths those that could name a file.
	names, paths []string
	// fault says why it may import more than that.
	fault string
	// drives says that it starts programs or a browser, and actsOnAll that it has a hook for a whole run.
	drives, actsOnAll bool
}

// readModule never fails: a file that cannot be read may import anything.
func readModule(t *tree.Tree, name string) *module {
	source, err := t.Source(name)
	m := parseModule(name, textfile.WithLineFeeds(source))
	m.stamp = t.Stamp(name)
	if err != nil || slices.Contains(source, 0) {
		m.fault = name + " cannot be read"
	}
	return m
}

func parseModule(name, text string) *module {
	tokens, err := claims.Tokens(name, strings.TrimPrefix(text, "\uFEFF"))
	p := &moduleParser{module: &module{}, name: name, tokens: tokens}
	if err != nil {
		p.fault = name + " cannot be parsed"
	}
	for p.at < len(tokens) {
		p.step()
	}
	for _, imported := range p.imports {
		top, _, _ := strings.Cut(imported, ".")
		p.drives = p.drives || slices.Contains(outsideDrivers, top)
		if slices.Contains(frameworks, top) {
			p.fault = name + " uses " + top + ", which loads modules by itself"
		}
	}
	for _, list := range []*[]string{&p.imports, &p.names, &p.paths} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
		for i, text := range *list {
			(*list)[i] = strings.Clone(text) // so that the graph does not keep the whole file in memory
		}
	}
	return p.module
}

type moduleParser struct {
	*module
	name   string
	tokens []claims.Token
	at     int
	// listsPlugins says that pytest_plugins has been named, whose strings are modules.
	listsPlugins bool
}

// peek returns the token that is ahead places on, or an empty one past the end.
func (p *moduleParser) peek(ahead int) claims.Token {
	if i := p.at + ahead; i >= 0 && i < len(p.tokens) {
		return p.tokens[i]
	}
	return claims.Token{}
}

// is reports whether the token that is ahead places on is this word or mark.
func (p *moduleParser) is(ahead int, text string) bool {
	return p.peek(ahead).Text == text && !p.peek(ahead).IsString
}

// take passes a word or mark if it comes next, after any backslash that continues a line.
func (p *moduleParser) take(text string) bool {
	p.passBackslashes()
	found := p.is(0, text)
	if found {
		p.at++
	}
	return found
}

func (p *moduleParser) passBackslashes() {
	for p.is(0, `\`) {
		p.at++
	}
}

func (p *moduleParser) step() {
	switch t := p.peek(0); {
	case t.IsString:
		p.stringRow()
	case p.take("from"):
		p.fromImport()
	case p.take("import"):
		p.importList("")
	default:
		p.noteWord(p.peek(0).Text)
		p.at++
	}
}

// dottedName reads a name such as "..a.b". It is empty if none comes next.
func (p *moduleParser) dottedName() string {
	var name strings.Builder
	for afterWord := false; ; p.at++ {
		p.passBackslashes()
		t := p.peek(0)
		if !p.is(0, ".") && (!t.IsWord || afterWord || t.Text == "import") {
			return name.String()
		}
		name.WriteString(t.Text)
		afterWord = t.IsWord
	}
}

// fromImport reads what follows a `from`, which may be that of `yield from` or `raise ... from`.
func (p *moduleParser) fromImport() {
	start := p.at
	from := p.dottedName()
	isContinued := p.is(-1, `\`)
	if from == "" || !p.is(0, "import") || p.peek(0).Line != p.peek(-1).Line && !isContinued {
		p.at = start
		return
	}
	p.at++
	if !strings.HasSuffix(from, ".") {
		from += "."
	}
	if p.take("*") {
		p.imports = append(p.imports, from+"*")
		return
	}
	p.take("(")
	p.importList(from)
}

// importList reads "a.b as c, d", and puts prefix before each name.
func (p *moduleParser) importList(prefix string) {
	for {
		name := p.dottedName()
		if name == "" {
			return
		}
		p.imports = append(p.imports, prefix+name)
		if slices.Contains(namedImporters, name) && p.is(0, "as") || slices.Contains(blindImporters, name) {
			p.computes()
		}
		if p.take("as") {
			p.dottedName()
		}
		if !p.take(",") {
			return
		}
	}
}

func (p *moduleParser) computes() { p.fault = p.name + " computes what it imports" }

// noteWord looks for the words by which a file loads code that its import statements do not show.
func (p *moduleParser) noteWord(text string) {
	switch {
	case slices.Contains(namedImporters, text):
		target := p.peek(2)
		isPlain := p.is(1, "(") && target.IsString && isDotted(target.Text) && (p.is(3, ")") || p.is(3, ","))
		if isPlain && (text != "__import__" || p.is(3, ")")) {
			p.imports = append(p.imports, target.Text, target.Text+".__main__")
		} else {
			p.computes()
		}
	case slices.Contains(blindImporters, text), text == "exec" && p.is(1, "(") && !p.is(-1, "."):
		p.computes()
	case text == "executable" && p.is(-2, "sys"):
		p.fault = p.name + " starts another Python"
	case (text == "system" || text == "popen") && p.is(-2, "os"), text == "pytester", text == "script_runner":
		p.drives = true
	case text == "pytest_plugins":
		p.listsPlugins = true
	case slices.Contains(sessionHooks, text):
		p.actsOnAll = true
	}
}

// stringRow reads strings that have only "/" or commas between them, as the parts of a path have.
func (p *moduleParser) stringRow() {
	var row []string
	for ; p.peek(0).IsString && len(row) < maxJoined; p.at += 2 {
		text := p.peek(0).Text
		name, _, _ := strings.Cut(text, ":") // as in "shop.cli:main"
		if isDotted(name) && (p.listsPlugins || strings.ContainsAny(text, ".:")) {
			p.names = append(p.names, name)
		}
		// What follows a hole may be a path, as in f"{root}/docs/a.md".
		text = text[strings.LastIndex(text, claims.Hole)+1:]
		if text != "" && !strings.ContainsFunc(text, cannotBeInPath) {
			row = append(row, text)
			if looksLikePath(text) || p.is(-1, "/") || p.is(-2, "Path") {
				p.paths = append(p.paths, text)
			}
		}
		if !p.is(1, "/") && !p.is(1, ",") {
			p.at++
			break
		}
	}
	if len(row) > 1 {
		p.paths = append(p.paths, path.Join(row...))
	}
}

// isDotted reports whether a text is an absolute name such as "a" or "a.b".
func isDotted(text string) bool {
	return text != "" && text[0] != '.' && !strings.ContainsAny(text, "/@-") && !strings.ContainsFunc(text, cannotBeInPath)
}
