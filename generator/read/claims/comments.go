package claims

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// tieComments gives each comment to the block that it stands on, or else to f.stray.
// spare is a lexer for the code in comments.
func (f *finder) tieComments(spare *lexer) {
	var ranges []openRange
	for rest := f.comments; len(rest) > 0; {
		n := 1
		for n < len(rest) && f.continues(rest[n-1], rest[n]) {
			n++
		}
		run := rest[:n]
		rest = rest[n:]
		text := f.textOf(run)
		own := f.liveNote(text, int(run[0].line), spare)
		provided := f.providedFor(run)
		switch {
		case strings.Contains(text, "scope=range_start"):
			ranges = append(ranges, openRange{own, run[0].next})
		case strings.Contains(text, "scope=range_end") && len(ranges) > 0:
			f.tieRange(ranges[len(ranges)-1], run[0].next)
			ranges = ranges[:len(ranges)-1]
		case strings.Contains(text, "scope=file"):
			f.root.add(own)
		case provided != nil:
			for _, test := range provided {
				test.add(own)
			}
		default:
			f.ownerOf(run).add(own)
		}
	}
	for _, r := range ranges {
		f.stray.add(r.note)
	}
}

func (b *block) add(n *note) { b.notes = append(b.notes, n) }

// continues reports whether a comment goes on from the one before it.
func (f *finder) continues(before, c comment) bool {
	sameLevel := c.indent == before.indent || f.language != python
	return c.next == before.next && c.line <= before.lastLine+1 && !before.trailing && sameLevel &&
		c.isInner() == before.isInner()
}

// isInner reports whether a comment is Rust's for the module around it.
func (c comment) isInner() bool {
	return strings.HasPrefix(c.text, "//!") || strings.HasPrefix(c.text, "/*!")
}

// textOf returns the lines of comments less their marks. A comment inside a
// comment is one of code that is commented out, and is left empty.
func (f *finder) textOf(run []comment) string {
	var text strings.Builder
	for i, c := range run {
		if i > 0 && c.line > run[i-1].lastLine {
			text.WriteByte('\n')
		}
		inside, isBlock := strings.CutPrefix(c.text, "/*")
		marks := f.lineComment + "!'<"
		if isBlock {
			inside = strings.TrimSuffix(inside, "*/")
			marks = "*!<"
		}
		for n, line := range strings.Split(inside, "\n") {
			if n > 0 {
				text.WriteByte('\n')
			}
			if trimmed := strings.TrimLeft(line, " \t"); n == 0 || strings.HasPrefix(trimmed, "*") {
				line = strings.TrimLeft(trimmed, marks)
			}
			if !strings.HasPrefix(strings.TrimSpace(line), f.lineComment+" ") {
				text.WriteString(line)
			}
		}
	}
	return text.String()
}

// liveNote returns the note of a comment, less any test that is commented out in it.
// The claims above such a test are that test's, and so stand on none.
func (f *finder) liveNote(text string, line int, spare *lexer) *note {
	whole := &note{text: text, claims: f.declared.ClaimsIn(text, line)}
	f.dropDeadClaims(whole, line)
	if len(whole.claims) == 0 {
		return whole
	}
	first, last := f.deadTestsIn(text, whole.claims[0].Line-line, spare)
	if first == 0 {
		return whole
	}
	whole.claims = slices.DeleteFunc(whole.claims, func(c trace.Claim) bool { return c.Line >= line+first-1 })
	f.stray.add(whole)
	lines := strings.Split(text, "\n")
	below := strings.Join(lines[min(last, len(lines)):], "\n")
	return &note{text: below, claims: f.declared.ClaimsIn(below, line+last)}
}

// openRange is StrictDoc's @relation(..., scope=range_start), with the place of the token after it.
type openRange struct {
	note  *note
	start int
}

// tieRange gives the note of a range to the test that it is in, or to the blocks that start in it.
func (f *finder) tieRange(r openRange, end int) {
	around := f.around(r.start)
	if around.start == r.start {
		around = around.parent
	}
	if test := around.test(); test != nil {
		test.add(r.note)
		return
	}
	tied := false
	for _, b := range f.blocks[f.blocksBefore(r.start):f.blocksBefore(end)] {
		if b.parent == around {
			b.add(r.note)
			tied = true
		}
	}
	if !tied {
		f.stray.add(r.note)
	}
}

// ownerOf returns the block that comments stand directly above, in or beside.
func (f *finder) ownerOf(run []comment) *block {
	c := run[0]
	if c.trailing {
		return f.ownerBeside(c)
	}
	if f.language == python {
		// A comment that is indented belongs to the function before it, even as its last line.
		before := f.around(c.next - 1).test()
		if before != nil && c.indent > f.token(before.start).indent {
			return before
		}
		if c.indent > f.token(c.next).indent && c.next > 0 && f.around(c.next).start == c.next {
			return f.stray // it ends the class before
		}
	}
	isOfModule := c.isInner() && f.language == rust
	b := f.around(c.next)
	if b.start == c.next {
		for b.parent.start == c.next {
			b = b.parent
		}
		if f.token(c.next).line <= run[len(run)-1].lastLine+1 && !isOfModule {
			return b
		}
		b = b.parent
	}
	switch {
	case c.next == 0:
		return f.root
	case c.next <= b.body || isOfModule:
		return b
	default:
		return f.testOrStray(b)
	}
}

// ownerBeside returns the block of the code that a comment follows on its line.
func (f *finder) ownerBeside(c comment) *block {
	place := c.next - 1
	if f.has(place, ";") || f.has(place, ",") {
		place--
	}
	b := f.around(place)
	if place <= b.body && b != f.root {
		return b
	}
	return f.testOrStray(b)
}

func (f *finder) testOrStray(b *block) *block {
	if test := b.test(); test != nil {
		return test
	}
	return f.stray
}
