package trace

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// Demand is the kinds of proof that an Evidence Type asks for. Each item must be
// met, by a passing test of any one of its kinds.
type Demand [][]string

// Implies reports whether all proof that meets d also meets other.
func (d Demand) Implies(other Demand) bool {
	for _, wanted := range other {
		within := func(choice []string) bool {
			return !slices.ContainsFunc(choice, func(kind string) bool {
				return !slices.ContainsFunc(wanted, func(w string) bool { return Fold(w) == Fold(kind) })
			})
		}
		if !slices.ContainsFunc(d, within) {
			return false
		}
	}
	return true
}

// anyTest is the kind of an Evidence Type that every test meets.
const anyTest = "any"

// kindOfWord gives the usual words of an Evidence Type their kinds, by Fold.
var kindOfWord = map[string]string{
	"unit": TierUnit, "runit": TierUnit, "jsunit": TierUnit,

	"browser": TierBrowser, "e2e": TierBrowser, "ui": TierBrowser, "playwright": TierBrowser,

	"manual": TierManual, "textreview": TierManual, "review": TierManual, "manualreview": TierManual,
	"inspection": TierManual, "analysis": TierManual, "demonstration": TierManual, "uat": TierManual,

	"": anyTest, "test": anyTest, "automated": anyTest, "any": anyTest,
	"planned": anyTest, "deferred": anyTest, "tbd": anyTest, "na": anyTest,
}

// kindOfTier is the kind of proof that a tier's tests give.
func kindOfTier(tier string) string {
	switch name := Fold(tier); name {
	case "unit", "runit", "jsunit", "browser", "manual", "textreview":
		return kindOfWord[name]
	default:
		return strings.ToLower(tier)
	}
}

// kinds reads the Evidence Types of one project.
type kinds struct {
	// ofTier is by a tier's name. The other two are by Fold, of a tier's name and
	// of a word that the registry maps.
	ofTier, ofTierWord, mapped map[string]string
	demands                    map[evidenceType]Demand
}

type evidenceType struct {
	text string
	bare bool
}

func newKinds(tiers []string, mapped map[string]string) *kinds {
	k := &kinds{
		ofTier: map[string]string{}, ofTierWord: map[string]string{}, mapped: map[string]string{},
		demands: map[evidenceType]Demand{},
	}
	for _, tier := range tiers {
		word := Fold(tier)
		k.ofTierWord[word] = cmp.Or(k.ofTierWord[word], kindOfTier(tier))
		k.ofTier[tier] = k.ofTierWord[word]
	}
	// What a word is mapped to is read before any mapping applies, so none can loop.
	resolved := map[string]string{}
	for word, meaning := range mapped {
		resolved[Fold(word)], _ = k.kindOf(meaning)
	}
	k.mapped = resolved
	return k
}

var (
	parentheses   = regexp.MustCompile(`\([^()]*\)`)
	notApplicable = regexp.MustCompile(`\bn\s*/\s*a\b`)
	choiceWord    = regexp.MustCompile(`[,;]?\s*\b(?:and\s*/\s*)?or\s`)
	listSeparator = regexp.MustCompile(`[,;+&/\n、]|\sand\s`)
	testWord      = regexp.MustCompile(`(?:test|tests|testing|s)$`)
)

// demand returns what a requirement's Evidence Type asks for.
func (k *kinds) demand(r *Requirement) Demand {
	key := evidenceType{text: r.EvidenceType, bare: r.BareType}
	demand, known := k.demands[key]
	if !known {
		demand = k.parse(key)
		k.demands[key] = demand
	}
	return demand
}

func (k *kinds) parse(t evidenceType) (demand Demand) {
	text := withoutProse(strings.ToLower(width.Fold.String(t.text)))
	items := []string{text}
	if k.mapped[Fold(text)] == "" { // a mapped word, such as V&V, may hold a separator
		text = notApplicable.ReplaceAllString(text, anyTest)
		items = listSeparator.Split(choiceWord.ReplaceAllString(text, "|"), -1)
	}
	for _, item := range items {
		var choice []string
		for word := range strings.FieldsFuncSeq(item, func(r rune) bool { return r == '|' }) {
			if kind, known := k.kindOf(word); strings.TrimSpace(word) != "" && (known || !t.bare) {
				choice = append(choice, kind)
			}
		}
		if len(choice) > 0 && !slices.Contains(choice, anyTest) {
			demand = append(demand, choice)
		}
	}
	return demand
}

// withoutProse drops what stands in parentheses, unless nothing else is there.
func withoutProse(text string) string {
	const deepest = 10
	rest := text
	for range deepest {
		rest = parentheses.ReplaceAllString(rest, " ")
	}
	if Fold(rest) == "" {
		return strings.Trim(text, "() ")
	}
	return rest
}

// kindOf returns the kind that a word means, with or without "test" after it. A
// word that is not known is a kind of its own, which no tier has.
func (k *kinds) kindOf(word string) (kind string, known bool) {
	name := Fold(word)
	for _, name := range []string{name, testWord.ReplaceAllString(name, "")} {
		if kind := cmp.Or(k.mapped[name], k.ofTierWord[name], kindOfWord[name]); kind != "" {
			return kind, true
		}
	}
	kind = strings.Join(strings.Fields(strings.ToLower(word)), " ")
	return strings.TrimSuffix(strings.TrimSuffix(kind, " tests"), " test"), false
}

// missing returns the first kind, or choice of kinds, that a requirement asks for
// and none of its passing tests has.
func (k *kinds) missing(r *Requirement) string {
	for _, choice := range r.Demand {
		meets := func(tr Trace) bool { return tr.Test.Status == Pass && slices.Contains(choice, k.ofTier[tr.Test.Tier]) }
		if !slices.ContainsFunc(r.Traces, meets) {
			return strings.Join(choice, " or ")
		}
	}
	return ""
}
