package claims

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// block is a test, or a class, group or file with tests in it.
type block struct {
	// name may hold wildcards. A loop around tests has none.
	name   string
	isTest bool
	// start and end are the places of its first and last tokens, its annotations included.
	// body is that of the token which ends its heading.
	start, body, end int
	parent           *block
	// style is how reports name a test.
	style *style
	// aliases are the other titles under which it may be reported.
	aliases []string
	// hasCases marks a test whose results add their own names to its name.
	hasCases bool
	// optional marks a test that a whole run may lack, as it may a subtest or a benchmark.
	// On a group, it marks one that titles may lack.
	optional bool
	// suite is the class of a test that stands outside it, as in GoogleTest.
	suite string
	// bases are the classes that a class inherits tests from. An abstract one does not run its own.
	bases    []string
	abstract bool
	// partial marks a class that may go on in other files.
	partial bool

	// hasHeirs marks a class that another inherits from.
	hasHeirs bool
	// hasTests marks a block that is a test or has one in it.
	hasTests bool
	line     int

	// notes, and the IDs as they name them, are dropped once they have become claims.
	notes []*note
	named []string
	// doubted are the claims of a bare ID that could be several modules', one for each.
	claims, doubted []trace.Claim
}

// note is a comment, docstring or annotation, with what it claims.
type note struct {
	text   string
	claims []trace.Claim
}

// finder finds the blocks of one file in its tokens.
type finder struct {
	*lexer
	declared *trace.Declared
	// root is the file. blocks are in the order of their starts.
	root   *block
	blocks []*block
	// stray holds the notes that are on no block.
	stray *block
	// providers are in the order of their starts.
	providers []provider
	// namespace is the package of a Java or Kotlin file.
	namespace string
	// tier is the one that the file's runner reports, where that is not unit.
	tier string
	// isFragment is set for the code in a comment, where a subtest may stand alone.
	isFragment bool
	// mentions are the annotations that hold an ID, and whose names do not say that they claim it.
	mentions []mention
}

func newFinder(l *lexer, declared *trace.Declared, isFragment bool) *finder {
	f := &finder{lexer: l, declared: declared, stray: &block{}, isFragment: isFragment}
	f.root = &block{start: -1, body: -1, end: len(l.tokens)}
	l.find(f)
	slices.SortStableFunc(f.blocks, func(a, b *block) int { return a.start - b.start })
	slices.SortFunc(f.providers, func(a, b provider) int { return a.start - b.start })
	around := f.root
	for _, b := range f.blocks {
		for around != f.root && around.end < b.start {
			around = around.parent
		}
		b.parent = around
		around = b
	}
	return f
}

func (f *finder) addBlock(b *block) { f.blocks = append(f.blocks, b) }

// blocksBefore counts the blocks that start before a place.
func (f *finder) blocksBefore(place int) int {
	return sort.Search(len(f.blocks), func(i int) bool { return f.blocks[i].start >= place })
}

// around returns the innermost block that holds a token.
func (f *finder) around(place int) *block {
	n := f.blocksBefore(place + 1)
	if n == 0 {
		return f.root
	}
	b := f.blocks[n-1]
	for b != f.root && b.end < place {
		b = b.parent
	}
	return b
}

// test returns the innermost test that is the block or holds it, or nil.
func (b *block) test() *block {
	for b != nil && !b.isTest {
		b = b.parent
	}
	return b
}

// names returns the names of the blocks around this one and its own, the outermost first.
func (b *block) names() (names []string) {
	for ; b != nil; b = b.parent {
		if b.name != "" {
			names = append(names, b.name)
		}
	}
	slices.Reverse(names)
	return names
}

// token returns the token at a place, or an empty one outside the file.
func (f *finder) token(i int) token {
	if i < 0 || i >= len(f.tokens) {
		return token{pair: int32(i)}
	}
	return f.tokens[i]
}

// code returns the word or mark at a place. It is "" for a string, so that none is taken for code.
func (f *finder) code(i int) string {
	if i < 0 || i >= len(f.tokens) || f.tokens[i].kind == literal {
		return ""
	}
	return f.tokens[i].text
}

// has reports whether these words and marks stand from a place on.
func (f *finder) has(i int, texts ...string) bool {
	for n, text := range texts {
		if f.code(i+n) != text {
			return false
		}
	}
	return true
}

func (f *finder) isWord(i int) bool { return f.token(i).kind == word }

// last returns the place of the bracket that closes the one at i. For any other token it returns i.
func (f *finder) last(i int) int { return max(i, int(f.token(i).pair)) }

// span is the tokens from start up to, and without, end.
type span struct{ start, end int }

// arguments returns what stands between the commas of the bracket at open.
func (f *finder) arguments(open int) (arguments []span) {
	start := open + 1
	end := f.last(open)
	for i := start; i < end; i = f.last(i) + 1 {
		if f.code(i) == "," {
			arguments = append(arguments, span{start, i})
			start = i + 1
		}
	}
	if start < end {
		arguments = append(arguments, span{start, end})
	}
	return arguments
}

// title returns the text of an expression, with a wildcard for each part that is no string.
func (f *finder) title(s span) string {
	var title strings.Builder
	for i := s.start; i < s.end; i = f.last(i) + 1 {
		t := f.tokens[i]
		switch {
		case t.kind == literal:
			title.WriteString(t.value())
		case t.text == "?":
			return wildcard
		case t.text != "+" && !strings.HasSuffix(title.String(), wildcard):
			title.WriteString(wildcard)
		}
	}
	return title.String()
}

// value returns a string with its escapes undone.
func (t token) value() string {
	if t.raw || !strings.Contains(t.text, `\`) {
		return t.text
	}
	var value strings.Builder
	for rest := t.text; rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, 0)
		if err != nil { // the backslash is before a quote, or before what needs none
			rest = rest[1:]
			continue
		}
		value.WriteRune(r)
		rest = tail
	}
	return value.String()
}
