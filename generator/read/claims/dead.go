package claims

import (
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// dropDeadClaims takes from a note the claims that stand beside a statement, or above a
// case of a table, that is commented out. The rest of the test does not prove them.
func (f *finder) dropDeadClaims(n *note, firstLine int) {
	if len(n.claims) == 0 {
		return
	}
	lines := strings.Split(n.text, "\n")
	isDead := make([]bool, len(lines))
	// described is the first line that a case below may belong to.
	described := 0
	for i, line := range lines {
		code, _, hasComment := strings.Cut(line, " "+f.lineComment+" ")
		code = strings.TrimSpace(code)
		isDead[i] = hasComment && isStatement(code)
		switch {
		case code == "":
			described = i + 1
		case isCase(code) && f.declared.ClaimsIn(code, 0) == nil:
			for ; described < i; described++ {
				isDead[described] = true
			}
		}
	}
	var live, dead []trace.Claim
	for _, c := range n.claims {
		if isDead[c.Line-firstLine] {
			dead = append(dead, c)
		} else {
			live = append(live, c)
		}
	}
	if dead != nil {
		n.claims = live
		f.stray.add(&note{text: n.text, claims: dead})
	}
}

// maxProseLines is how many lines of words may stand between a claim and a test that is commented out.
const maxProseLines = 16

// deadTestsIn returns the first and last line, from 1, of the tests that are commented out in a
// text, or 0. Words can hide the code after them, as an open bracket or a full stop does, so it
// is also read from each line below its first claim. above counts the lines before that claim.
func (f *finder) deadTestsIn(text string, above int, spare *lexer) (first, last int) {
	for skipped := 0; skipped <= above+maxProseLines; skipped++ {
		if skipped == 0 || skipped > above {
			if !strings.Contains(text, "(") {
				break
			}
			if first, last = f.testLines(text, spare); first > 0 {
				return first + skipped, last + skipped
			}
		}
		_, text, _ = strings.Cut(text, "\n")
	}
	return 0, 0
}

// testLines returns the first and last line of the tests and groups in a piece of code, or 0.
func (f *finder) testLines(text string, spare *lexer) (first, last int) {
	if spare.lex(f.language, text) != nil {
		return 0, 0
	}
	code := newFinder(spare, f.declared, true)
	for _, b := range code.blocks {
		if b.name != "" && code.token(b.start).first && code.hasBody(b) {
			if first == 0 {
				first = int(code.token(b.start).line)
			}
			last = max(last, int(code.token(min(b.end, len(code.tokens)-1)).lastLine))
		}
	}
	return first, last
}

// hasBody tells a test from prose that only starts as one, such as "@Test methods run in order".
func (f *finder) hasBody(b *block) bool {
	for i := b.start; i < b.body; i++ {
		if f.has(i, ")", "=") { // Kotlin's body may be an expression
			return true
		}
	}
	return b.style == scriptStyle || b.style == goStyle || f.has(b.body, "{") || f.has(b.body, ":") || f.has(b.body, ";")
}

// isStatement tells code from a remark or a linter's directive, such as "noqa: E501".
func isStatement(text string) bool {
	opening, _, isCall := strings.Cut(text, "(")
	isCall = isCall && !strings.ContainsAny(opening, " :")
	return isCall || isCase(text) || strings.HasPrefix(text, "assert ") || strings.HasSuffix(text, ";")
}

// isCase reports whether a line is a row of a table of cases, such as {"empty", 0},.
func isCase(text string) bool {
	for _, brackets := range []string{"{},", "(),", "[],"} {
		if strings.HasPrefix(text, brackets[:1]) && strings.HasSuffix(text, brackets[1:]) {
			return true
		}
	}
	return false
}
