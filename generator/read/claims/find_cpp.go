package claims

import (
	"slices"
	"strings"
)

// titledMacro is a macro of Catch2 or doctest whose first string is a title.
type titledMacro struct {
	// lead is what reports put before the title.
	lead      string
	isSection bool
}

var titledMacros = map[string]titledMacro{
	"TEST_CASE": {}, "TEST_CASE_METHOD": {}, "TEST_CASE_FIXTURE": {}, "TEST_CASE_TEMPLATE": {},
	"TEMPLATE_TEST_CASE": {}, "TEMPLATE_TEST_CASE_METHOD": {}, "TEMPLATE_TEST_CASE_SIG": {},
	"TEMPLATE_PRODUCT_TEST_CASE": {}, "TEMPLATE_LIST_TEST_CASE": {},
	"SCENARIO": {lead: "Scenario: "}, "SCENARIO_METHOD": {lead: "Scenario: "},
	"SECTION": {isSection: true}, "SUBCASE": {isSection: true}, "DYNAMIC_SECTION": {isSection: true},
	"GIVEN": {"Given: ", true}, "WHEN": {"When: ", true}, "THEN": {"Then: ", true},
	"AND_GIVEN": {"And given: ", true}, "AND_WHEN": {"And when: ", true}, "AND_THEN": {"And: ", true},
}

// findCpp finds the tests of GoogleTest, Catch2 and doctest, and C functions named test_*.
func findCpp(f *finder) {
	for i := range f.tokens {
		name := f.code(i)
		if (name == "class" || name == "struct") && f.isWord(i+1) {
			f.cppClass(i)
		}
		body := f.last(i+1) + 1
		if !f.isWord(i) || !f.has(i+1, "(") || !f.has(body, "{") {
			continue
		}
		name = strings.TrimPrefix(strings.TrimPrefix(name, "CATCH_"), "DOCTEST_")
		b := &block{isTest: true, start: i, body: body, end: f.last(body)}
		macro, isTitled := titledMacros[name]
		switch {
		case isTitled:
			f.titledTest(b, name, macro)
		case slices.Contains([]string{"TEST", "TEST_F", "TEST_P", "TYPED_TEST", "TYPED_TEST_P", "GTEST_TEST"}, name):
			b.suite = f.code(i + 2)
			b.name = f.code(i + 4)
			b.style = googleStyle
			b.hasCases = strings.HasSuffix(name, "_P")
		case name == "TEST_SUITE":
			b.isTest = false // reports leave out its name
		case strings.HasPrefix(name, "test_") && f.has(i-1, "void"):
			b.name = name
			b.style = cStyle
			b.optional = true // only the runner's own list says that it is a test
			b.start--
			if f.has(i-2, "static") {
				b.start--
			}
		default:
			continue
		}
		f.addBlock(b)
	}
}

// cppClass adds a class, whose claims are those of the tests that have it as their fixture.
func (f *finder) cppClass(keyword int) {
	const longestHeading = 100
	if !f.has(keyword+2, ":") && !f.has(keyword+2, "{") {
		return
	}
	body := keyword + 2
	for body < keyword+longestHeading && !f.has(body, "{") && !f.has(body, ";") {
		body++
	}
	start := keyword
	for start > max(0, keyword-longestHeading) && f.has(keyword-1, ">") && !f.has(start, "template") {
		start--
	}
	if f.has(body, "{") {
		f.addBlock(&block{suite: f.code(keyword + 1), start: start, body: body, end: f.last(body)})
	}
}

func (f *finder) titledTest(b *block, name string, macro titledMacro) {
	b.style = catchStyle
	b.optional = macro.isSection
	b.name = wildcard
	arguments := f.arguments(b.start + 1)
	if len(arguments) > 1 && (strings.HasSuffix(name, "_METHOD") || strings.HasSuffix(name, "_FIXTURE")) {
		b.suite = f.code(arguments[0].start)
		arguments = arguments[1:]
	}
	if len(arguments) == 0 {
		return
	}
	title := arguments[0]
	if f.has(title.start+1, "*") { // doctest's decorators follow
		title.end = title.start + 1
	}
	b.name = macro.lead + f.title(title)
	if strings.Contains(name, "TEMPLATE") {
		b.aliases = []string{b.name + " - " + wildcard, b.name + "<" + wildcard + ">"}
	}
	if len(arguments) > 1 && f.tokens[arguments[1].start].kind == literal {
		tags := f.tokens[arguments[1].start]
		for tag := range strings.FieldsFuncSeq(tags.text, func(r rune) bool { return r == '[' || r == ']' }) {
			f.addValue(b, "tag", tag, int(tags.line))
		}
	}
}
