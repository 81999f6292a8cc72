package claims

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/trace"
)

// In JavaScript and R, a test is a call with a title: it("adds", ...).

var (
	scriptTests  = []string{"it", "test", "specify", "xit", "xtest", "fit"}
	scriptGroups = []string{"describe", "suite", "context", "xdescribe", "fdescribe", "xcontext"}
	// modifiers may follow either, as in test.skip.each.
	modifiers = []string{
		"only", "skip", "todo", "fixme", "fail", "fails", "failing", "concurrent", "sequential", "shuffle",
		"serial", "parallel", "describe", "suite", "each", "for", "skipIf", "runIf",
	}
	// placeholder matches what Jest and Vitest fill in from a row of a table.
	placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[sdifjopcO#$]|\$(#|\w+(\.\w+)*)`) })
)

// findScript finds the tests of Jest, Vitest, Mocha, node:test and Playwright.
func findScript(f *finder) {
	for i, t := range f.tokens {
		switch {
		case t.kind == literal && t.text == "@playwright/test":
			f.tier = trace.TierBrowser
		case t.kind != word:
		case f.has(i-1, ".", "forEach", "("):
			f.addBlock(&block{start: f.chainStart(i), body: i + 1, end: f.last(i + 1)})
		case f.has(i, "for", "(") && !f.has(i-1, "."):
			body := f.last(i+1) + 1
			f.addBlock(&block{start: i, body: body, end: f.last(body)})
		case f.has(i, "function") && f.isWord(i+1), f.has(i+1, "=", "(") && f.isArrowBody(f.last(i+2)+1):
			f.sharedTests(i)
		default:
			f.scriptCall(i)
		}
	}
}

// chainStart returns the start of the expression that ends in the method at i.
func (f *finder) chainStart(i int) int {
	const longest = 100
	for range longest {
		isCall := (f.has(i, "(") || f.has(i, "[")) && !f.token(i).first
		if i == 0 || (!f.has(i, ".") && !f.has(i-1, ".") && !isCall) || (isCall && !f.endsValue(i-1)) {
			break
		}
		i = min(i-1, int(f.token(i-1).pair))
	}
	return i
}

func (f *finder) endsValue(i int) bool { return f.isWord(i) || f.has(i, ")") || f.has(i, "]") }

func (f *finder) isArrowBody(i int) bool { return f.has(i, "=", ">", "{") }

// sharedTests adds a named function. Any tests in it are in whichever groups call it.
func (f *finder) sharedTests(i int) {
	body := f.last(i+2) + 1
	if f.isArrowBody(body) {
		body += 2
	}
	start := i
	for slices.Contains([]string{"export", "async", "const", "let"}, f.code(start-1)) {
		start--
	}
	if f.has(body, "{") {
		f.addBlock(&block{name: wildcard, optional: true, start: start, body: body, end: f.last(body)})
	}
}

// scriptCall adds the test or group that the word at start opens, if it opens one.
func (f *finder) scriptCall(start int) {
	callee := f.code(start)
	isSubtest := f.has(start, "t", ".", "test")
	isGroup := slices.Contains(scriptGroups, callee)
	isOwn := strings.HasSuffix(callee, "Test") || strings.HasPrefix(callee, "describe") // from test.extend and the like
	isKnown := isGroup || isSubtest || slices.Contains(scriptTests, callee)
	if (!isKnown && !isOwn) || f.has(start-1, ".") || f.has(start-1, "function") {
		return
	}
	open := start + 1
	if isSubtest {
		open += 2
	}
	used, open := f.modifiersAt(open)
	if !f.has(open, "(") {
		return
	}
	b := &block{start: start, end: f.last(open), style: scriptStyle, optional: isSubtest}
	isGroup = isGroup || strings.HasPrefix(callee, "describe")
	b.isTest = !isGroup && !slices.Contains(used, "describe") && !slices.Contains(used, "suite")
	arguments := f.arguments(open)
	if !f.declaresTest(arguments, isKnown, used) {
		return
	}
	b.body = f.functionBody(arguments[len(arguments)-1])
	if len(arguments) > 1 || !f.isFunction(arguments[0]) {
		b.name = f.title(arguments[0])
	}
	if slices.Contains(used, "each") || slices.Contains(used, "for") {
		b.name = strings.ReplaceAll(placeholder().ReplaceAllString(b.name, wildcard), "%%", "%")
	}
	if f.has(start-1, "await") {
		b.start--
	}
	f.addBlock(b)
}

// modifiersAt returns the modifiers from a place on, and the place after them and their tables.
func (f *finder) modifiersAt(i int) (used []string, end int) {
	for f.has(i, ".") && slices.Contains(modifiers, f.code(i+1)) {
		modifier := f.code(i + 1)
		used = append(used, modifier)
		i += 2
		if !slices.Contains([]string{"each", "for", "skipIf", "runIf"}, modifier) {
			continue
		}
		i = f.last(f.afterTypes(i)) + 1
	}
	return used, i
}

// afterTypes returns the place after the type arguments that start at i, or i where there are none.
func (f *finder) afterTypes(i int) int {
	const longest = 100
	depth := 0
	for range longest {
		if f.has(i, "<") {
			depth++
		}
		if depth == 0 {
			break
		}
		if f.has(i, ">") {
			depth--
		}
		i = f.last(i) + 1
	}
	return i
}

// declaresTest tells test.skip("title", ...) from Playwright's test.skip(condition, "reason").
func (f *finder) declaresTest(arguments []span, isKnown bool, used []string) bool {
	if len(arguments) == 0 {
		return false
	}
	hasTitle := f.tokens[arguments[0].start].kind == literal
	last := arguments[len(arguments)-1]
	switch {
	case !isKnown:
		return hasTitle && f.isFunction(last)
	case hasTitle || slices.Contains(used, "describe"):
		return true
	default:
		return len(arguments) > 1 && f.tokens[last.start].kind != literal
	}
}

// isFunction reports whether an expression is a function that is written out.
func (f *finder) isFunction(s span) bool {
	for i := s.start; i < s.end; i = f.last(i) + 1 {
		if f.has(i, "function") || f.has(i, "=", ">") {
			return true
		}
	}
	return false
}

// functionBody returns the place of the brace that opens the code of an argument.
func (f *finder) functionBody(s span) int { return max(s.start, int(f.token(s.end-1).pair)) }

// findR finds the tests of testthat.
func findR(f *finder) {
	f.tier = trace.TierRUnit
	for i := range f.tokens {
		callee := f.code(i)
		if (callee != "test_that" && callee != "describe" && callee != "it") || !f.has(i+1, "(") {
			continue
		}
		arguments := f.arguments(i + 1)
		if len(arguments) < 2 || !f.has(arguments[1].end-1, "}") {
			continue
		}
		title := arguments[0]
		if f.has(title.start+1, "=") {
			title.start += 2
		}
		b := &block{
			name: f.title(title), isTest: callee != "describe", style: rStyle,
			start: i, body: f.functionBody(arguments[1]), end: f.last(i + 1),
		}
		if f.has(i-3, "testthat", ":", ":") {
			b.start -= 3
		}
		f.addBlock(b)
	}
}
