package claims

import (
	"slices"
	"sort"
)

// maxProvided is how many tests one provider may serve. Past it, its claims stand on no test.
const maxProvided = 64

// provider is a member of a class that holds the cases of parameterised tests. Its comments are theirs.
type provider struct {
	span
	tests []*block
}

// providerAnnotations name a test's provider, in JUnit, NUnit, xUnit.net and MSTest.
var providerAnnotations = []string{"MethodSource", "FieldSource", "TestCaseSource", "MemberData", "DynamicData"}

// providerNames returns the names of the members that give a test its cases.
func (f *finder) providerNames(test *block, annotations []annotation) (names []string) {
	for _, a := range annotations {
		switch {
		case !slices.Contains(providerAnnotations, a.name):
		case !f.has(a.after, "("):
			names = append(names, test.name)
		default:
			for i := a.after; i < f.last(a.after); i++ {
				if f.has(i, "typeof") {
					return nil // it is another class's
				}
				if f.tokens[i].kind == literal || (f.has(i-2, "nameof", "(") && f.has(i+1, ")")) {
					names = append(names, f.tokens[i].text)
				}
			}
		}
	}
	return names
}

// findProviders finds the static members of a class that its tests name.
func (f *finder) findProviders(body span, testsOf map[string][]*block) {
	for start := body.start; start < body.end && len(testsOf) > 0; {
		end := start
		name := ""
		isStatic := false
		for ; end < body.end && !f.has(end, ";") && !f.has(end, "{"); end = f.last(end) + 1 {
			isStatic = isStatic || f.has(end, "static")
			isDeclared := f.has(end+1, "(") || f.has(end+1, "=") || f.has(end+1, "{")
			if isStatic && name == "" && f.isWord(end) && isDeclared {
				name = f.code(end)
			}
		}
		end = f.last(end) + 1
		if tests := testsOf[name]; tests != nil && len(tests) <= maxProvided {
			f.providers = append(f.providers, provider{span{start, end}, tests})
		}
		start = end
	}
}

// providedFor returns the tests whose provider a comment stands above or in.
func (f *finder) providedFor(run []comment) []*block {
	place := run[0].next
	if run[0].trailing {
		place--
	}
	n := sort.Search(len(f.providers), func(i int) bool { return f.providers[i].start > place })
	if n == 0 || place >= f.providers[n-1].end {
		return nil
	}
	p := f.providers[n-1]
	if place == p.start && f.token(place).line > run[len(run)-1].lastLine+1 {
		return nil
	}
	return p.tests
}
