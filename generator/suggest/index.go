package suggest

import (
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
)

// Index holds the words of a project's requirements and tests. It is safe for concurrent use.
type Index struct {
	model *trace.Model
	words *vocabulary
	// demands and offers are each sorted by module.
	demands  []demand
	offers   []offer
	demandOf map[*trace.Requirement]int32
	// hasOwnFiles holds the modules that have a test for its file, and not only for the IDs that it names.
	hasOwnFiles map[string]bool

	amongDemands, amongOffers *searcher
	// bestFits remembers, for each offer, the bits of its best fit with any requirement.
	bestFits []atomic.Uint32
	// repeatedTitles says of each offer's title whether another has it too.
	repeatedTitles func() map[string]bool
}

// demand is a requirement with its words.
type demand struct {
	*trace.Requirement
	vector vector
}

// offer is what can be suggested: a test, all cases of a parameterised test, or one of its cases.
type offer struct {
	// Test is the first of tests. Several tests of one title, as in several browsers, are one offer.
	*trace.Test
	tests []*trace.Test
	// title is Test's own, or the name that all cases have.
	title  string
	vector vector
	// whole is the number of the offer of all cases, and for any but a single case its own number.
	whole int32
	// isWhole marks the offer of all cases, and isTaken one with a test that traces to a requirement.
	isWhole, isTaken bool
}

// New indexes a project. It reads the code of the tests too, as far as MaxCodeTests allows.
func New(p *project.Project) *Index { return newIndex(p, true) }

func newIndex(p *project.Project, readsCode bool) *Index {
	x := &Index{model: p.Model, words: newVocabulary(), demandOf: map[*trace.Requirement]int32{}}
	x.addDemands()
	x.addOffers()
	x.hasOwnFiles = map[string]bool{}
	for _, o := range x.offers {
		if len(o.Modules) > 0 && (!o.isTaken || len(p.RouteFile(o.File)) > 0) {
			for _, module := range o.Modules {
				x.hasOwnFiles[module] = true
			}
		}
	}
	x.weigh(codeOf(p, x.offers, readsCode))
	x.post()
	x.bestFits = make([]atomic.Uint32, len(x.offers))
	x.repeatedTitles = sync.OnceValue(func() map[string]bool {
		repeated := make(map[string]bool, len(x.offers))
		for _, o := range x.offers {
			_, seen := repeated[o.title]
			repeated[o.title] = seen
		}
		return repeated
	})
	return x
}

// home returns the first of some modules, or "" for a shared test.
func home(modules []string) string {
	if len(modules) == 0 {
		return ""
	}
	return modules[0]
}

func (x *Index) addDemands() {
	requirements := slices.Clone(x.model.Requirements)
	slices.SortStableFunc(requirements, func(a, b *trace.Requirement) int {
		return strings.Compare(home(a.Modules), home(b.Modules))
	})
	for _, r := range requirements {
		x.demandOf[r] = int32(len(x.demands))
		x.demands = append(x.demands, demand{r, x.words.count(r.Statement(), statementFade, true)})
	}
}

// IsLinkable reports whether a test is one that a coverage row could link. A review lists
// its own requirements, and a failure outside any test or a test with no result proves none.
func IsLinkable(t *trace.Test) bool { return !t.Outside && !t.NotRun && t.Tier != trace.TierReview }

func (x *Index) addOffers() {
	families := view.Families(slices.DeleteFunc(slices.Clone(x.model.Tests), func(t *trace.Test) bool {
		return !IsLinkable(t)
	}))
	slices.SortStableFunc(families, func(a, b view.Family) int {
		return strings.Compare(home(a.Tests[0].Modules), home(b.Tests[0].Modules))
	})
	x.offers = make([]offer, 0, len(x.model.Tests))
	for _, family := range families {
		whole := int32(len(x.offers))
		if family.Folds() {
			x.addOffer(family.Name, family.Tests, whole)
			x.offers[whole].isWhole = true
		}
		for _, tests := range view.ByTitle(family.Tests) {
			switch {
			case !family.Folds():
				x.addOffer(tests[0].Title, tests, int32(len(x.offers)))
			case tests[0].Title == family.Name:
				x.offers[whole].Test = tests[0] // a Go test stands for its subtests
			default:
				x.addOffer(tests[0].Title, tests, whole)
			}
		}
	}
}

func (x *Index) addOffer(title string, tests []*trace.Test, whole int32) {
	text := title
	if len(tests[0].Groups) > 0 {
		text = strings.Join(tests[0].Groups, " ") + " " + title
	}
	x.offers = append(x.offers, offer{
		Test: tests[0], tests: tests, title: title, whole: whole, vector: x.words.count(text, titleFade, false),
		isTaken: slices.ContainsFunc(tests, func(t *trace.Test) bool { return len(x.model.Proves(t)) > 0 }),
	})
}

// weigh turns all counts into weights, and adds a share of what stands around each text:
// a requirement's headings, and a test's file name and code.
func (x *Index) weigh(code []string) {
	sections := map[string]vector{}
	for _, d := range x.demands {
		x.countOnce(sections, strings.Join(d.Section, " "))
	}
	files := map[string]vector{}
	codes := map[string]vector{}
	for i, o := range x.offers {
		x.countOnce(files, fileWords(o.File))
		x.countOnce(codes, code[i])
	}
	weights := x.rarity(nil).weights(x.words, rarityPower)
	weighAll(sections, weights, x.words)
	weighAll(files, weights, x.words)
	weighAll(codes, x.rarity(codes).weights(x.words, codeRarityPower), x.words)
	for i, d := range x.demands {
		section := sections[strings.Join(d.Section, " ")]
		x.demands[i].vector = d.vector.weigh(weights, x.words.kinds).plus(sectionShare, section)
	}
	for i, o := range x.offers {
		around := files[fileWords(o.File)]
		if code[i] != "" {
			around = around.plus(codeShare/fileShare, codes[code[i]])
		}
		x.offers[i].vector = o.vector.weigh(weights, x.words.kinds).plus(fileShare, around)
	}
}

func (x *Index) countOnce(vectors map[string]vector, text string) {
	if _, counted := vectors[text]; !counted {
		vectors[text] = x.words.count(text, 0, false)
	}
}

func weighAll(vectors map[string]vector, weights []float32, words *vocabulary) {
	for _, v := range vectors {
		v.weigh(weights, words.kinds)
	}
}

// fileWords returns the part of a test file's path that says what it is about: its name and its folder's.
func fileWords(file string) string {
	folder := strings.LastIndexByte(file, '/')
	file = file[strings.LastIndexByte(file[:max(0, folder)], '/')+1:]
	return strings.TrimSuffix(file, path.Ext(file))
}

// rarity counts the terms of the statements, the titles and some more texts. All cases of a test count as one text.
func (x *Index) rarity(more map[string]vector) *rarity {
	r := newRarity(x.words)
	for _, d := range x.demands {
		r.next()
		r.count(d.vector)
	}
	for i, o := range x.offers {
		if o.whole == int32(i) {
			r.next()
		}
		r.count(o.vector)
	}
	for _, v := range more {
		r.next()
		r.count(v)
	}
	return r
}

// post makes the requirements and the offers searchable.
func (x *Index) post() {
	terms := len(x.words.kinds)
	x.amongDemands = newSearcher(terms, len(x.demands))
	for i, d := range x.demands {
		x.amongDemands.add(int32(i), home(d.Modules), d.vector, func(term) bool { return d.Verdict != trace.Retired })
	}
	// Only the first few cases of a test are posted under one term, or they would crowd out all other tests.
	const mostCases = 4
	x.amongOffers = newSearcher(terms, len(x.offers))
	for i, o := range x.offers {
		x.amongOffers.add(int32(i), home(o.Modules), o.vector, func(t term) bool {
			posted := x.amongOffers.postings[t]
			isCrowded := len(posted) >= mostCases && posted[len(posted)-mostCases].text >= o.whole
			return len(x.amongDemands.postings[t]) > 0 && !isCrowded
		})
	}
}
