package claims

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// In Java, Kotlin, C# and Rust, a test is a member with an annotation.

// dialect is what those languages do each in their own way.
type dialect struct {
	style *style
	// annotations returns those that start at a place, and the place after them.
	annotations func(f *finder, i int) ([]annotation, int)
	// groups are the words that open a class, namespace or module.
	groups []string
	isTest func(annotation string) bool
	// byLines says that a declaration needs no semicolon.
	byLines bool
}

var memberModifiers = []string{
	"public", "private", "protected", "internal", "static", "final", "abstract", "sealed", "partial", "open",
	"inner", "data", "override", "virtual", "async", "suspend", "unsafe", "default", "pub",
}

func findJava(f *finder) { f.members(jvm(), span{0, len(f.tokens)}, false) }

func findKotlin(f *finder) {
	d := jvm()
	d.groups = append(d.groups, "object")
	d.byLines = true
	f.members(d, span{0, len(f.tokens)}, false)
}

func jvm() *dialect {
	return &dialect{
		style: jvmStyle, annotations: (*finder).atAnnotation, groups: []string{"class", "interface"},
		isTest: func(name string) bool {
			return strings.HasSuffix(name, "Test") ||
				slices.Contains([]string{"TestFactory", "TestTemplate", "Theory", "Property"}, name)
		},
	}
}

func findCsharp(f *finder) {
	f.members(&dialect{
		style: csharpStyle, annotations: (*finder).bracketAnnotations, groups: []string{"class", "record", "namespace"},
		isTest: func(name string) bool {
			ends := func(end string) bool { return strings.HasSuffix(name, end) }
			return slices.ContainsFunc([]string{"Test", "Fact", "Theory", "TestMethod", "TestCase", "TestCaseSource"}, ends)
		},
	}, span{0, len(f.tokens)}, false)
}

func findRust(f *finder) {
	f.members(&dialect{
		style: rustStyle, annotations: (*finder).hashAnnotation, groups: []string{"mod"},
		isTest: func(name string) bool {
			return strings.HasSuffix(name, "test") || name == "test_case" || name == "quickcheck"
		},
	}, span{0, len(f.tokens)}, false)
}

// member is a declaration whose annotations and modifiers have been read.
type member struct {
	annotations []annotation
	modifiers   []string
	// rest is the place after them.
	start, rest int
}

// members finds the tests and groups in a file or in the body of a group. allPublic
// says that TestNG's @Test on the class makes a test of each public method.
func (f *finder) members(d *dialect, within span, allPublic bool) {
	testsOfProvider := map[string][]*block{}
	for i := within.start; i < within.end; {
		m := f.memberAt(d, i)
		i = m.rest
		isTest := slices.ContainsFunc(m.annotations, func(a annotation) bool { return d.isTest(a.name) })
		switch {
		case f.has(i, "package") && d.style == jvmStyle:
			f.namespace, _ = f.dottedName(i + 1)
		case slices.Contains(d.groups, f.code(i)) && f.isWord(i+1) && !f.has(i-1, ".") && !f.has(i-1, ":"):
			i = f.group(d, m, within.end)
		case isTest || (d.style == jvmStyle && f.isPlainTest(m, allPublic)):
			test := f.method(d, m, within.end)
			for _, name := range f.providerNames(test, m.annotations) {
				testsOfProvider[name] = append(testsOfProvider[name], test)
			}
			i = test.end
		case f.has(i, "!", "{"): // a macro such as proptest!
			f.members(d, span{i + 2, f.last(i + 1)}, false)
			i++
		default:
			f.annotate(f.stray, m.annotations)
		}
		i = f.last(i) + 1
	}
	f.findProviders(within, testsOfProvider)
}

func (f *finder) memberAt(d *dialect, start int) member {
	m := member{start: start, rest: start}
	for {
		annotations, end := d.annotations(f, m.rest)
		switch {
		case end > m.rest:
			m.annotations = append(m.annotations, annotations...)
			m.rest = end
		case f.has(m.rest, "pub", "("):
			m.rest = f.last(m.rest+1) + 1
		case slices.Contains(memberModifiers, f.code(m.rest)):
			m.modifiers = append(m.modifiers, f.code(m.rest))
			m.rest++
		default:
			return m
		}
	}
}

// isPlainTest reports whether a method with no annotation of its own is a test, of TestNG or JUnit 3.
func (f *finder) isPlainTest(m member, allPublic bool) bool {
	if !slices.Equal(m.modifiers, []string{"public"}) || !f.has(m.rest, "void") {
		return false
	}
	isHook := func(a annotation) bool {
		return strings.HasPrefix(a.name, "Before") || strings.HasPrefix(a.name, "After")
	}
	isNamed := strings.HasPrefix(f.code(m.rest+1), "test") && f.has(m.rest+2, "(", ")")
	return (allPublic || isNamed) && !slices.ContainsFunc(m.annotations, isHook)
}

// dottedName returns a name such as shop.cart, and the place after it.
func (f *finder) dottedName(i int) (name string, end int) {
	names := []string{f.code(i)}
	for ; f.has(i+1, ".") && f.isWord(i+2); i += 2 {
		names = append(names, f.code(i+2))
	}
	return strings.Join(names, "."), i + 1
}

// bodyOf returns the place of the brace that opens a declaration's body, or else of its last token.
func (f *finder) bodyOf(d *dialect, m member, limit int) int {
	i := m.rest
	for ; i < limit-1 && !f.has(i, "{") && !f.has(i, ";"); i = f.last(i) + 1 {
		next := f.token(f.last(i) + 1)
		if d.byLines && next.first && next.indent <= f.token(m.start).indent && next.text != "{" {
			return f.last(i)
		}
	}
	return i
}

// group adds a class, namespace or module with all that is in it, and returns its last place.
func (f *finder) group(d *dialect, m member, limit int) int {
	b := &block{start: m.start, body: f.bodyOf(d, m, limit), style: d.style}
	name, after := f.dottedName(m.rest + 1)
	b.name = name
	b.end = f.last(b.body)
	inside := span{b.body + 1, b.end}
	if f.has(m.rest, "namespace") && f.has(b.body, ";") { // it holds the rest of the file
		f.namespace = name
		return b.body
	}
	b.bases = f.basesIn(span{after, b.body})
	b.abstract = slices.Contains(m.modifiers, "abstract") || f.has(m.rest, "interface")
	b.partial = slices.Contains(m.modifiers, "partial")
	b.aliases = f.displayNames(m.annotations)
	f.annotate(b, m.annotations)
	f.addBlock(b)
	f.members(d, inside, hasAnnotation(m.annotations, "Test"))
	return b.end
}

// basesIn returns the names in the heading of a class, less their packages and type arguments.
func (f *finder) basesIn(heading span) (bases []string) {
	for i := heading.start; i < heading.end; i = f.afterTypes(f.last(i) + 1) {
		isKeyword := f.has(i, "extends") || f.has(i, "implements")
		if f.isWord(i) && !f.has(i+1, ".") && !isKeyword {
			bases = append(bases, f.code(i))
		}
	}
	return bases
}

// method adds a test, and returns it.
func (f *finder) method(d *dialect, m member, limit int) *block {
	b := &block{isTest: true, start: m.start, body: f.bodyOf(d, m, limit), style: d.style}
	b.end = f.last(b.body)
	for i := m.rest; i < b.body && !f.has(i, "("); i = f.afterTypes(f.last(i) + 1) {
		if f.isWord(i) {
			b.name = f.code(i)
		}
	}
	b.hasCases = hasAnnotation(m.annotations, "rstest", "test_case")
	b.aliases = f.displayNames(m.annotations)
	f.annotate(b, m.annotations)
	f.addBlock(b)
	return b
}

// argumentMark matches what JUnit and NUnit fill into a name, as in "costs {0}".
var argumentMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^}]*\}`) })

// displayNames returns the titles that annotations give a test or its cases. Gradle and
// .NET report those alone, with no name of a method.
func (f *finder) displayNames(annotations []annotation) (names []string) {
	for _, a := range annotations {
		template := ""
		switch a.name {
		case "ParameterizedTest":
			template = "[{index}]{arguments}"
		case "RepeatedTest":
			template = "repetition {n} of {total}"
		}
		for _, v := range f.valuesOf(a) {
			switch {
			case v.name == "DisplayName" || v.name == "TestMethod" || v.name == "DataTestMethod":
				names = append(names, v.text, v.text+"("+wildcard+")", v.text+" ("+wildcard+")")
			case v.name == "TestName" || (v.name == "name" && template != ""):
				template = strings.ReplaceAll(v.text, "''", "'")
			}
		}
		if template != "" {
			names = append(names, argumentMark().ReplaceAllString(template, wildcard))
		}
	}
	return names
}
