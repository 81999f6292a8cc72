package plan

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

const (
	// maxText is how much of a text is read, and maxPath how much of the end of a word may be a path.
	maxText = 1 << 20
	maxPath = 1024
	// The plain search returns at most maxHits, each with at least minShare of the best score.
	maxHits  = 25
	minShare = 0.6
)

var stopWords = strings.Fields("the and for with that not test tests")

// byText selects what a text names outright, and what a search finds for it.
func (d *draft) byText(ctx context.Context, text string) error {
	text = strings.TrimSpace(text[:min(len(text), maxText)])
	if text == "" {
		return nil
	}
	found := d.byFilesNamed(text)
	for _, id := range d.declared().Named(&trace.Test{Title: text}) {
		if n, ok := d.requirementByID[id]; ok {
			d.pickRequirement(n, "the text names it", "which the text names")
			found = true
		}
	}
	search := d.catalog.Search
	if search == nil {
		search = d.plainSearch
	}
	hits, err := search(ctx, text)
	if err != nil {
		return fmt.Errorf("search for the text: %w", err)
	}
	for _, hit := range hits {
		reason := cmp.Or(hit.Reason, "it matches the text")
		if i, ok := d.testByID[hit.TestID]; ok {
			d.pick(reason, i)
			found = true
		} else if n, ok := d.requirementByID[hit.BehaviourID]; ok {
			d.pickRequirement(n, reason, "which matches the text")
			found = true
		}
	}
	if !found {
		d.skip("text", fmt.Sprintf("%.60s", text), "no behaviour, test or past failure matches the text")
	}
	return nil
}

// byFilesNamed finds test files in a stack trace, under any machine's folders.
// Of such a file it takes the tests that the text names, else all.
func (d *draft) byFilesNamed(text string) bool {
	var files []string
	endsPath := func(r rune) bool { return strings.ContainsRune(" \t\r\n:()[]'\"`,", r) }
	for word := range strings.FieldsFuncSeq(strings.ReplaceAll(text, `\`, "/"), endsPath) {
		file := word[max(0, len(word)-maxPath):]
		for strings.ContainsAny(file, "./") {
			if d.groupsByFile[file] != nil {
				files = appendNew(files, file)
			}
			_, file, _ = strings.Cut(file, "/") // try again without the first folder
		}
	}
	plain := trace.PlainTitle(text)
	isUnnamed := func(test int) bool { return !strings.Contains(plain, trace.PlainTitle(d.tests[test].Title)) }
	for _, file := range files {
		for _, g := range d.groupsByFile[file] {
			tests := d.groups[g].tests
			named := slices.DeleteFunc(slices.Clone(tests), isUnnamed)
			if len(named) > 0 {
				d.pick("the text names it", named...)
			} else {
				d.pick("the text names its file", tests...)
			}
		}
	}
	return files != nil
}

// match is a requirement or a test that has some of a text's words.
type match struct {
	Hit
	score float64
}

// plainSearch weighs each word by how rare it is, and returns what comes near the best match.
func (d *draft) plainSearch(_ context.Context, text string) (hits []Hit, _ error) {
	matchesOf := map[string][]*match{} // by word
	for _, word := range words(text) {
		if len(word) > 2 && !slices.Contains(stopWords, word) {
			matchesOf[word] = nil
		}
	}
	var all []*match
	read := func(hit Hit, document string) {
		found := slices.DeleteFunc(words(document), func(word string) bool {
			_, wanted := matchesOf[word]
			return !wanted
		})
		if len(found) == 0 {
			return
		}
		m := &match{Hit: hit}
		all = append(all, m)
		slices.Sort(found)
		for _, word := range slices.Compact(found) {
			matchesOf[word] = append(matchesOf[word], m)
		}
	}
	for _, r := range d.catalog.Requirements {
		document := r.Text
		for _, column := range r.Columns {
			document += " " + column.Value
		}
		read(Hit{BehaviourID: r.ID}, document)
	}
	for _, t := range d.tests[:len(d.catalog.Tests)] {
		read(Hit{TestID: t.id, Reason: "its title matches the text"}, t.title)
		read(Hit{TestID: t.id, Reason: "its last failure matches the text"}, t.Failure())
	}
	documents := float64(len(d.tests) + len(d.requirementByID))
	for _, word := range sortedKeys(matchesOf) {
		for _, m := range matchesOf[word] {
			m.score += math.Log(1 + documents/float64(len(matchesOf[word])))
		}
	}
	slices.SortStableFunc(all, func(a, b *match) int { return cmp.Compare(b.score, a.score) })
	for _, m := range all[:min(len(all), maxHits)] {
		if m.score >= minShare*all[0].score {
			hits = append(hits, m.Hit)
		}
	}
	return hits, nil
}
