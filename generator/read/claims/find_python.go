package claims

import (
	"slices"
	"strings"
)

// pythonSuite is a class or function whose last line is not found yet.
type pythonSuite struct {
	indent int32
	// block is nil for a function that is no test, and for all that is in a function.
	block *block
}

// findPython finds the tests of pytest and unittest, and their classes.
func findPython(f *finder) {
	open := []pythonSuite{{indent: -1, block: f.root}}
	f.docstring(f.root, 0)
	// decorated is the place of the first decorator that waits for its class or function, or -1.
	decorated := -1
	for i := 0; i < len(f.tokens); i = f.last(i) + 1 {
		t := f.tokens[i]
		if !t.first || f.code(i-1) == `\` {
			continue
		}
		for t.indent <= open[len(open)-1].indent {
			if b := open[len(open)-1].block; b != nil {
				b.end = i - 1
			}
			open = open[:len(open)-1]
		}
		outer := open[len(open)-1].block
		if decorated < 0 {
			decorated = i
		}
		switch {
		case f.has(i, "@"):
			continue
		case f.has(i, "class") || f.has(i, "def") || f.has(i, "async", "def"):
			suite := pythonSuite{indent: t.indent}
			if outer != nil && !outer.isTest {
				suite.block = f.pythonDefinition(decorated, i)
			}
			open = append(open, suite)
		case f.has(i, "pytestmark", "=") && outer != nil:
			f.pytestMarks(outer, i+2)
		}
		decorated = -1
	}
}

// pythonDefinition adds the class or test whose decorators start at start. It returns nil for another function.
func (f *finder) pythonDefinition(start, keyword int) *block {
	if f.has(keyword, "async") {
		keyword++
	}
	b := &block{name: f.code(keyword + 1), start: start, body: keyword, end: len(f.tokens) - 1, style: pythonStyle}
	for b.body < b.end && !f.has(b.body, ":") && !f.token(b.body+1).first {
		b.body = f.last(b.body + 1)
	}
	var decorators []annotation
	for i := start; i < keyword; i = f.last(i) + 1 {
		if f.has(i, "@") && f.tokens[i].first {
			decorators = append(decorators, f.annotationAt(i+1))
		}
	}
	if f.has(keyword, "class") {
		b.bases = f.basesIn(span{keyword + 3, b.body})
		b.abstract = !strings.HasPrefix(b.name, "Test") && !slices.ContainsFunc(b.bases, isTestCase)
	} else if strings.HasPrefix(b.name, "test") && !hasAnnotation(decorators, "fixture") {
		b.isTest = true
		if hasAnnotation(decorators, "expand", "data") { // of parameterized and ddt
			b.aliases = []string{b.name + "_" + wildcard}
		}
	} else {
		f.annotate(f.stray, decorators)
		f.docstring(f.stray, b.body+1)
		return nil
	}
	f.annotate(b, decorators)
	f.docstring(b, b.body+1)
	f.addBlock(b)
	return b
}

func isTestCase(class string) bool { return strings.HasSuffix(class, "TestCase") }

// docstring gives a block the string at a place, if that is a statement by itself.
func (f *finder) docstring(b *block, place int) {
	t := f.token(place)
	next := f.token(place + 1)
	if t.kind == literal && (next.first || next.kind == 0) {
		f.addNote(b, t.text, int(t.line))
	}
}

// pytestMarks reads the mark, or the list of marks, that is assigned to pytestmark.
func (f *finder) pytestMarks(b *block, value int) {
	marks := []span{{start: value}}
	if f.has(value, "[") || f.has(value, "(") {
		marks = f.arguments(value)
	}
	for _, mark := range marks {
		f.annotate(b, []annotation{f.annotationAt(mark.start)})
	}
}
