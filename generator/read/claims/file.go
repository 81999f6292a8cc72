package claims

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// CodeUntied is the code of the warning for a claim that stands on no test.
const CodeUntied = "untied-claim"

// file is what is kept of a source file.
type file struct {
	name string
	// place is what reports give as the file of its tests: for Go, the folder.
	place string
	tier  string
	// namespace is the package or module that its classes are in, as reports name it.
	namespace namespace
	blocks    []*block
	// links are the claims of the product's code.
	links    []trace.Claim
	mentions []mention
	diags    trace.Diagnostics
}

// role says under which keys of the registry a file is.
type role struct{ tests, code bool }

// parser reads one file at a time.
type parser struct {
	*Options
	own, spare lexer
}

func (p *parser) parse(name, text string, r role) (*file, error) {
	if err := p.own.lex(languageOf(name), text); err != nil {
		return nil, err
	}
	f := newFinder(&p.own, p.Declared, false)
	if line := f.conflictLine(); line > 0 {
		return nil, textfile.Faultf(line, "the file is in a git conflict")
	}
	f.tieComments(&p.spare)
	kept := &file{name: name, place: name, tier: cmp.Or(f.tier, trace.TierUnit), mentions: f.mentions}
	kept.namespace.name = strings.Clone(f.namespace)
	if f.language == golang {
		kept.place = path.Dir(name)
	}
	t := &tying{finder: f, file: kept, route: p.Route, contexts: map[*block]string{}}
	t.sort(r)
	return kept, nil
}

// conflictLine returns the line of a conflict marker that is in no string, or 0.
func (f *finder) conflictLine() int {
	for i, t := range f.tokens {
		if t.first && f.has(i, "<", "<", "<", "<", "<", "<", "<") {
			return int(t.line)
		}
	}
	return 0
}

// tying turns the notes of a file into the claims of its blocks, its links and its warnings.
type tying struct {
	*finder
	file     *file
	route    func(file string) []string
	contexts map[*block]string
	// suites says of the name of each fixture whether it has tests.
	suites map[string]bool
}

// sort gives each note its use. A file that is under both keys is one of tests if it
// has any. In Rust, whose tests stand beside their code, the rest of it is still code.
func (t *tying) sort(r role) {
	hasTests := map[*block]bool{}
	for _, b := range t.blocks {
		for outer := b; r.tests && b.isTest && outer != nil && !hasTests[outer]; outer = outer.parent {
			hasTests[outer] = true
		}
	}
	isCode := r.code && (!hasTests[t.root] || t.language == rust)
	if isCode {
		delete(hasTests, t.root)
	}
	var loose []*note
	for _, b := range append([]*block{t.root, t.stray}, t.blocks...) {
		isFixture := b.suite != "" && !b.isTest && hasTests[t.root]
		owner := b
		if test := b.test(); test != nil && r.tests && !hasTests[b] {
			owner = test // a function or a loop in it
		}
		switch {
		case hasTests[owner] || (isFixture && t.hasFixtureTests(b.suite)):
			for _, n := range b.notes {
				t.tie(owner, n)
			}
		case isCode:
			t.link(b)
		case r.tests && len(b.bases) > 0: // it may inherit tests, which only the other files can say
			for _, n := range b.notes {
				t.tie(b, n)
			}
		default:
			loose = append(loose, b.notes...)
		}
	}
	t.warnOfLoose(loose)
	if r.tests {
		t.keep(hasTests)
	}
}

func (t *tying) hasFixtureTests(class string) bool {
	if t.suites == nil {
		t.suites = map[string]bool{}
		for _, b := range t.blocks {
			t.suites[b.suite] = t.suites[b.suite] || b.isTest
		}
	}
	return t.suites[class]
}

// tie gives a block the claims of a note. An ID that could be several modules' is doubted.
func (t *tying) tie(b *block, n *note) {
	for _, c := range n.claims {
		b.named = append(b.named, c.ID)
		ids := t.resolve(b, n, c, t.route(t.file.place))
		for _, id := range ids {
			claim := t.placed(c, id)
			if len(ids) == 1 {
				b.claims = append(b.claims, claim)
			} else {
				b.doubted = append(b.doubted, claim)
			}
		}
	}
}

// link makes code links of a block's notes, one for each requirement of a note.
func (t *tying) link(b *block) {
	for _, n := range b.notes {
		linked := map[string]bool{}
		for _, c := range n.claims {
			ids := t.resolve(b, n, c, nil)
			if len(ids) == 1 && !linked[c.String()] {
				linked[c.String()] = true
				t.file.links = append(t.file.links, t.placed(c, ids[0]))
			}
		}
	}
}

// placed returns a claim that holds on to nothing of the file's text.
func (t *tying) placed(c trace.Claim, id string) trace.Claim {
	return trace.Claim{ID: strings.Clone(id), Kind: strings.Clone(c.Kind), File: t.file.name, Line: c.Line}
}

// resolve returns what a claim may stand for, and warns where that is not one requirement.
func (t *tying) resolve(b *block, n *note, c trace.Claim, modules []string) []string {
	if !t.declared.IsBare(c.ID) {
		return []string{c.ID}
	}
	texts := []string{clip(n.text)}
	for ; b != nil && b != t.root; b = b.parent {
		texts = append(texts, t.contextOf(b))
	}
	ids := t.declared.ResolveClaim(c.ID, modules, append(texts, t.contextOf(t.root), t.file.name))
	if len(ids) > 1 {
		t.file.diags.Warnf(trace.CodeAmbiguous, t.file.name, c.Line,
			"this claims %s, which several modules declare; add \"Feature: MODULE\", or %s", c.ID, t.declared.Suggest(c.ID))
	}
	return ids
}

// contextOf returns the text that may say which module a block is about. Of the
// comments in a test, which speak of anything, only those that name a feature count.
func (t *tying) contextOf(b *block) string {
	if _, known := t.contexts[b]; !known {
		texts := []string{b.name}
		for _, n := range b.notes {
			if (!b.isTest && b != t.stray) || (b.isTest && strings.Contains(n.text, "Feature:")) {
				texts = append(texts, n.text)
			}
		}
		t.contexts[b] = clip(strings.Join(texts, "\n"))
	}
	return t.contexts[b]
}

func clip(text string) string {
	const longest = 4096
	return text[:min(len(text), longest)]
}

// warnOfLoose reports the claims that stand on no test. A banner is passed over where
// the tests below it, up to the next banner, claim the same or parts of it.
func (t *tying) warnOfLoose(loose []*note) {
	loose = slices.DeleteFunc(loose, func(n *note) bool { return len(n.claims) == 0 })
	slices.SortFunc(loose, func(a, b *note) int { return b.claims[0].Line - a.claims[0].Line })
	blocks := t.blocks
	repeated := map[string]bool{}
	for _, n := range loose {
		line := n.claims[0].Line
		below := len(blocks)
		for below > 0 && int(t.token(blocks[below-1].start).line) > line {
			below--
		}
		if below < len(blocks) {
			repeated = namedIn(blocks[below:])
			blocks = blocks[:below]
		}
		ids := map[string]bool{}
		for _, c := range n.claims {
			if !repeated[c.ID] {
				ids[c.ID] = true
			}
		}
		if len(ids) > 0 {
			t.file.diags.Warnf(CodeUntied, t.file.name, line, "this claims %.200s, and stands on no test, so it proves "+
				"nothing; put it directly above or inside the test", strings.Join(slices.Sorted(maps.Keys(ids)), ", "))
		}
	}
}

// namedIn returns the IDs that blocks and those around them claim, and with REQ-1.2 also REQ-1.
func namedIn(blocks []*block) map[string]bool {
	named := map[string]bool{}
	seen := map[*block]bool{}
	for _, b := range blocks {
		for ; b != nil && !seen[b]; b = b.parent {
			seen[b] = true
			for _, id := range b.named {
				for ; id != ""; id = id[:max(0, strings.LastIndexByte(id, '.'))] {
					named[id] = true
				}
			}
		}
	}
	return named
}

// keep keeps the blocks that results can be joined to, and lets go of the file's text.
func (t *tying) keep(hasTests map[*block]bool) {
	for _, b := range append(t.blocks, t.root) {
		b.line = int(t.token(b.start).line)
		b.name = strings.Clone(b.name)
		b.suite = strings.Clone(b.suite)
		b.bases = cloneAll(b.bases)
		b.aliases = cloneAll(b.aliases)
		b.hasTests = hasTests[b]
		b.notes = nil
		b.named = nil
		if b != t.root && (hasTests[b] || len(b.bases) > 0 || b.suite != "") {
			t.file.blocks = append(t.file.blocks, b)
		}
	}
}

func cloneAll(texts []string) []string {
	for i := range texts {
		texts[i] = strings.Clone(texts[i])
	}
	return texts
}
