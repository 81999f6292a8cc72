package claims

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/provedby/provedby/generator/trace"
)

// maxClaims is how many claims the tests of a project may have, those of their
// groups and classes included, and how many tests its classes may inherit.
const maxClaims = 2_000_000

// Source is what a project's source files claim. It is safe for concurrent use.
type Source struct {
	// CodeLinks are the claims in the product's code.
	CodeLinks []trace.Claim

	tests []*test
	// files holds the names of the test files, and byPlace the tests of each place that a report may name.
	files   map[string]bool
	byPlace map[string][]*test
	// byBase lists the places by their last part.
	byBase      map[string][]string
	isElsewhere func(string) bool
	// completed remembers the places of each name that is only the end of a path.
	completed sync.Map

	// testless are the classes with claims and bases of which the source shows no test.
	testless []located

	classes classIndex
	// placed finds tests by their titles within a place, and anywhere does so for a result with no file.
	placed   titleIndex
	anywhere func() titleIndex
	size     int
}

// test is a test as a run knows it. A method that classes inherit is one in each of them.
type test struct {
	*block
	// number is its place in Source.tests.
	number int
	// in is the class or group that runs it, and file is that one's file. home is the file of its code.
	in         *block
	file, home *file
	// outer is the test that it is a subtest of, or nil.
	outer *test
	// claims and doubted include those of all that is around it.
	claims, doubted []trace.Claim
}

func newSource(isElsewhere func(string) bool) *Source {
	s := &Source{
		files: map[string]bool{}, byPlace: map[string][]*test{}, byBase: map[string][]string{},
		isElsewhere: isElsewhere, classes: newClassIndex(),
	}
	s.anywhere = sync.OnceValue(func() titleIndex { return indexTitles(s.tests, false) })
	return s
}

// HasTests reports whether any file is under `comments.tests`.
func (s *Source) HasTests() bool { return len(s.files) > 0 }

// HasFile reports whether a name that a report gives is of a file or package under `comments.tests`.
func (s *Source) HasFile(name string) bool { return s.files[name] || len(s.placesOf(name)) > 0 }

// IsSource reports whether a file is in a language whose comments are read.
func IsSource(name string) bool { return languageOf(name) != nil }

// index adds the tests of the files.
func (s *Source) index(files []*file) (diags trace.Diagnostics) {
	lineage := newLineage(files)
	for _, f := range files {
		s.files[f.name] = true
		if _, known := s.byPlace[f.place]; !known {
			s.byPlace[f.place] = nil
			s.byBase[path.Base(f.place)] = append(s.byBase[path.Base(f.place)], f.place)
		}
		s.addTests(f, lineage)
		if s.size > maxClaims {
			diags.Errorf(CodeUnread, f.name, 0, "with this file, the tests have more than the limit of %d claims; "+
				"put each claim on the tests that prove it, and not on a whole file or class", maxClaims)
			break
		}
	}
	s.placed = indexTitles(s.tests, true)
	return diags
}

func (s *Source) addTests(f *file, lineage *lineage) {
	fixtures := map[string]*block{}
	testOf := map[*block]*test{}
	for _, b := range f.blocks {
		switch {
		case s.size > maxClaims:
			return
		case b.isTest:
			testOf[b] = &test{block: b, in: b.parent, file: f, home: f, outer: testOf[b.parent.test()]}
			s.add(testOf[b], b, fixtures[b.suite])
		case b.suite != "":
			fixtures[b.suite] = b
		default:
			s.addInherited(b, f, lineage)
		}
	}
}

// addInherited adds the tests that a class has from its bases.
func (s *Source) addInherited(class *block, f *file, lineage *lineage) {
	methods, hasUnknownBase := lineage.inheritedBy(class, f)
	for _, method := range methods {
		s.size++
		s.add(&test{block: method.block, in: class, file: f, home: method.file}, method.block, class)
	}
	if len(class.bases) > 0 && len(methods) == 0 && len(class.claims) > 0 && !class.hasTests {
		s.testless = append(s.testless, located{class, f})
	}
	if hasUnknownBase {
		// Any other result of the class is of a test that it has from there.
		unknown := &block{
			name: wildcard, aliases: []string{wildcard}, isTest: true, optional: true, style: class.style, parent: class,
		}
		s.add(&test{block: unknown, in: class, file: f, home: f}, class)
	}
}

// add adds a test with the claims of some blocks and of all around them.
func (s *Source) add(t *test, blocks ...*block) {
	var seen []*block
	for _, b := range blocks {
		for ; b != nil && !slices.Contains(seen, b); b = b.parent {
			if len(b.claims)+len(b.doubted) > 0 {
				seen = append(seen, b)
				t.claims = joined(t.claims, b.claims)
				t.doubted = joined(t.doubted, b.doubted)
			}
		}
	}
	s.size += len(t.claims) + len(t.doubted)
	t.number = len(s.tests)
	s.tests = append(s.tests, t)
	s.byPlace[t.file.place] = append(s.byPlace[t.file.place], t)
	if t.style.byClass {
		s.classes.add(t)
	}
}

// joined returns both lists, and shares one where the other is empty.
func joined(a, b []trace.Claim) []trace.Claim {
	if len(a) == 0 {
		return slices.Clip(b)
	}
	return append(slices.Clip(a), b...)
}

// isExpected reports whether a test has claims, and must have a result for them to be proved.
func (t *test) isExpected() bool {
	switch {
	case t.optional:
		return len(t.block.claims) > 0
	case t.in.abstract:
		return !t.in.hasHeirs && len(t.block.claims)+len(t.in.claims) > 0
	default:
		return len(t.claims) > 0
	}
}

// unseen returns the test as one that is not run.
func (t *test) unseen(tier string) *trace.Test {
	unseen := &trace.Test{
		Tier: tier, Title: t.name, Groups: t.in.shownNames(), File: t.file.place, Status: trace.Skip, NotRun: true,
		Origin: t.home.name, Line: t.line,
		Details: trace.Details{Claims: t.claims}.OrNil(),
	}
	switch {
	case t.style.byClass:
		unseen.Groups = slices.DeleteFunc([]string{t.className()}, func(name string) bool { return name == "" })
	case t.style.nests:
		unseen.Title = strings.Join(t.names(), "/")
		unseen.Groups = nil
	}
	if t.style == goStyle {
		unseen.Title = goStyle.spell(unseen.Title)
	}
	unseen.Title = strings.ReplaceAll(unseen.Title, wildcard, "*")
	return unseen
}

// shownNames is names for people, with a star for each wildcard.
func (b *block) shownNames() []string {
	names := b.names()
	for i := range names {
		names[i] = strings.ReplaceAll(names[i], wildcard, "*")
	}
	return names
}
