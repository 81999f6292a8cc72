package claims

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// maxTitle is how much of a title is searched for the names of subtests and the starts of patterns.
const maxTitle = 1000

// titleIndex finds the tests that reports name by a title.
type titleIndex struct {
	// styles lists those of the tests in each place.
	styles map[string][]*style
	exact  map[titleKey][]*test
	// patterns holds the titles with wildcards, by their anchors.
	patterns map[titleKey][]pattern
}

type titleKey struct {
	style       *style
	place, text string
}

// pattern is a title with wildcards.
type pattern struct {
	*test
	text string
}

// indexTitles indexes tests within their places, or else all in the place "".
func indexTitles(tests []*test, placed bool) titleIndex {
	x := titleIndex{styles: map[string][]*style{}, exact: map[titleKey][]*test{}, patterns: map[titleKey][]pattern{}}
	for _, t := range tests {
		if t.style.byClass {
			continue
		}
		key := titleKey{style: t.style}
		if placed {
			key.place = t.file.place
		}
		if !slices.Contains(x.styles[key.place], t.style) {
			x.styles[key.place] = append(x.styles[key.place], t.style)
		}
		for _, title := range t.titles() {
			key.text = t.style.spell(title)
			if !strings.Contains(key.text, wildcard) {
				x.exact[key] = append(x.exact[key], t)
				continue
			}
			p := pattern{t, key.text}
			key.text = anchorOf(p.text)
			if placed || key.text != "" { // with no file and no words, it would match any result
				x.patterns[key] = append(x.patterns[key], p)
			}
		}
	}
	return x
}

// titles returns the full titles under which a test may be reported.
func (t *test) titles() []string {
	separator := " "
	if t.style.nests {
		separator = "/"
	}
	names := t.names()
	titles := []string{strings.Join(names, separator)}
	outermost := t
	for outermost.outer != nil {
		outermost = outermost.outer
	}
	for _, alias := range outermost.aliases {
		titles = append(titles, strings.Join(append([]string{alias}, names[1:]...), separator))
	}
	// A function with tests in it may be called outside any group.
	var direct []string
	for b := t.block; b != nil; b = b.parent {
		if b.name != "" && (b.isTest || !b.optional) {
			direct = append(direct, b.name)
		}
	}
	if len(direct) < len(names) {
		slices.Reverse(direct)
		titles = append(titles, strings.Join(direct, separator))
	}
	return titles
}

// anchorOf returns the whole words that open a pattern or, failing that, a wildcard and its last word.
func anchorOf(text string) string {
	lead := text[:min(strings.Index(text, wildcard), maxTitle)]
	if end := strings.LastIndexAny(lead, " /"); end > 0 {
		return lead[:end]
	}
	if anchor := lastWordAnchor(text); strings.Count(anchor, wildcard) == 1 {
		return anchor
	}
	return ""
}

func lastWordAnchor(title string) string {
	return wildcard + title[strings.LastIndexAny(title, " /")+1:]
}

// find returns the tests of a place that a result may be of.
func (x titleIndex) find(result *trace.Test, place string) (found []*test) {
	for _, s := range x.styles[place] {
		key := titleKey{style: s, place: place}
		var tests []*test
		if s.nests {
			tests = x.innermost(key, s.spell(result.Title))
		} else {
			tests = x.inGroups(key, result)
		}
		for _, t := range tests {
			if place != "" || s.admits == nil || len(result.Groups) == 0 || s.admits(t, result.Groups[len(result.Groups)-1]) {
				found = append(found, t)
			}
		}
	}
	return found
}

// inGroups finds a title with its groups. Where the groups are those of the source, it
// tries without the first ones only in a known file: they may be a project's or a suite's name.
func (x titleIndex) inGroups(key titleKey, result *trace.Test) []*test {
	var titles []string
	for skipped := range len(result.Groups) + 1 {
		title := strings.Join(append(slices.Clone(result.Groups[skipped:]), result.Title), " ")
		titles = append(titles, key.style.spell(title))
		if key.place == "" && key.style.admits == nil {
			break
		}
	}
	for _, title := range titles {
		if found := x.titled(key, title, nil); found != nil {
			return found
		}
	}
	return nil
}

// innermost finds the deepest test or subtest that the source has of a title.
func (x titleIndex) innermost(key titleKey, title string) (found []*test) {
	for end := 1; end <= len(title); end++ {
		if end < len(title) && (title[end] != '/' || end > maxTitle) {
			continue
		}
		name := title[:end]
		if repeated, number, _ := strings.Cut(name, "#"); key.style == goStyle && isRepeat(number) {
			name = repeated
		}
		if deeper := x.titled(key, name, found); deeper != nil {
			found = deeper
		}
	}
	return found
}

// isRepeat reports whether a text is the number that Go gives the second subtest of a name.
func isRepeat(text string) bool { return len(text) == 2 && text[0] == '0' && isDigit(text[1]) }

// titled returns the tests of that very title, or else those of the patterns that fit it
// best. A subtest's pattern counts only below the tests that were found so far.
func (x titleIndex) titled(key titleKey, title string, outer []*test) []*test {
	key.text = title
	if found := x.exact[key]; found != nil || len(x.patterns) == 0 {
		return found
	}
	anchors := []string{"", lastWordAnchor(title)}
	for end := 1; end < min(len(title), maxTitle); end++ {
		if title[end] == ' ' || title[end] == '/' {
			anchors = append(anchors, title[:end])
		}
	}
	var best bestPatterns
	for _, key.text = range anchors {
		for _, p := range x.patterns[key] {
			if !key.style.nests || p.outer == nil || slices.Contains(outer, p.outer) {
				best.try(p, title)
			}
		}
	}
	return best.tests
}

// bestPatterns keeps the tests whose patterns fit a title with the most text of their own.
type bestPatterns struct {
	tests []*test
	score int
}

func (b *bestPatterns) try(p pattern, title string) {
	score := len(p.text) - strings.Count(p.text, wildcard)
	if score < b.score || !fits(p.text, title) {
		return
	}
	if score > b.score {
		b.tests = nil
		b.score = score
	}
	if !slices.Contains(b.tests, p.test) {
		b.tests = append(b.tests, p.test)
	}
}

// fits reports whether a title is a pattern with any text in the place of each wildcard.
func fits(pattern, title string) bool {
	part, pattern, more := strings.Cut(pattern, wildcard)
	title, found := strings.CutPrefix(title, part)
	if !more {
		return found && title == ""
	}
	for found {
		part, pattern, more = strings.Cut(pattern, wildcard)
		if !more {
			return strings.HasSuffix(title, part)
		}
		_, title, found = strings.Cut(title, part)
	}
	return false
}
