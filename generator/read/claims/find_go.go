package claims

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// findGo finds test functions, the methods of testify's suites, and the subtests of both.
func findGo(f *finder) {
	if f.isFragment {
		f.goSubtests(0, len(f.tokens))
	}
	runners := f.suiteRunners()
	for i := 0; i < len(f.tokens); i = f.last(i) + 1 {
		if f.code(i) == "func" && f.tokens[i].first {
			f.goFunction(i, runners)
		}
	}
}

// suiteRunners returns, for the type of each of testify's suites, the test that runs it.
func (f *finder) suiteRunners() map[string]string {
	runners := map[string]string{}
	function := ""
	for i, t := range f.tokens {
		if t.first && f.has(i, "func") {
			function = f.code(i + 1)
		}
		if f.has(i, "suite", ".", "Run", "(", "t", ",", "&") {
			runners[f.code(i+7)] = function
		} else if f.has(i, "suite", ".", "Run", "(", "t", ",", "new", "(") {
			runners[f.code(i+8)] = function
		}
	}
	return runners
}

func (f *finder) goFunction(start int, runners map[string]string) {
	name := start + 1
	isMethod := f.code(name) == "("
	if isMethod {
		name = f.last(name) + 1
	}
	body := f.last(name+1) + 1
	kind := goTestKind(f.code(name))
	if kind == "" || !f.has(name+1, "(") || !f.has(body, "{") || (isMethod && kind != "Test") {
		return
	}
	test := &block{
		name: f.code(name), isTest: true, start: start, body: body, end: f.last(body), style: goStyle,
		optional: kind == "Example" || kind == "Benchmark",
	}
	if isMethod {
		test.name = cmp.Or(runners[f.code(name-2)], wildcard) + "/" + test.name
	}
	f.addBlock(test)
	f.goSubtests(body, test.end)
}

// goTestKind returns the word with which the name of a test starts, or "".
func goTestKind(name string) string {
	for _, kind := range []string{"Test", "Fuzz", "Example", "Benchmark"} {
		rest, found := strings.CutPrefix(name, kind)
		next, _ := utf8.DecodeRuneInString(rest)
		if found && !unicode.IsLower(next) && name != "TestMain" {
			return kind
		}
	}
	return ""
}

func (f *finder) goSubtests(from, to int) {
	for i := from; i < to; i++ {
		if !f.has(i+1, ".", "Run", "(") {
			continue
		}
		arguments := f.arguments(i + 3)
		isTester := slices.Contains([]string{"t", "b", "tb"}, f.code(i))
		if len(arguments) == 2 && (isTester || f.has(arguments[1].start, "func", "(")) {
			f.addBlock(&block{
				name: f.title(arguments[0]), isTest: true, start: i, body: i + 3, end: f.last(i + 3),
				style: goStyle, optional: true,
			})
		}
	}
}
