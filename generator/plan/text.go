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
	// maxText is how much of a text is read, and maxHits how many tests and
	// behaviours the plain search returns.
	maxText = 1 << 20
	maxHits = 25
)

// byText selects what a text names outright, and what a search finds for it.
func (s *selection) byText(ctx context.Context, text string) error {
	if text = strings.TrimSpace(text[:min(len(text), maxText)]); text == "" {
		return nil
	}
	found := s.byFilesNamed(text)
	for _, id := range s.declared().Named(&trace.Test{Title: text}) {
		if n, ok := s.behaviours[id]; ok {
			s.pickBehaviour(n, "the text names it", "which the text names")
			found = true
		}
	}
	search := s.catalog.Search
	if search == nil {
		search = s.plainSearch
	}
	hits, err := search(ctx, text)
	if err != nil {
		return fmt.Errorf("search for the text: %w", err)
	}
	for _, hit := range hits {
		reason := cmp.Or(hit.Reason, "it matches the text")
		if i, ok := s.byID[hit.TestID]; ok {
			s.pick(i, []string{reason})
			found = true
		} else if n, ok := s.behaviours[hit.BehaviourID]; ok {
			s.pickBehaviour(n, reason, "which matches the text")
			found = true
		}
	}
	if !found {
		s.skip("text", fmt.Sprintf("%.60s", text), "no behaviour, test or past failure matches the text")
	}
	return nil
}

// byFilesNamed finds test files in a stack trace, under any machine's folders.
// Of such a file it takes the tests that the text names, else all.
func (s *selection) byFilesNamed(text string) (found bool) {
	plain, seen := trace.PlainTitle(text), map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ReplaceAll(text, `\`, "/"), func(r rune) bool { return strings.ContainsRune(" \t\r\n:()[]'\"`,", r) }) {
		for file := word[max(0, len(word)-1024):]; strings.ContainsAny(file, "./"); _, file, _ = strings.Cut(file, "/") {
			if seen[file] || s.byFile[file] == nil {
				continue
			}
			seen[file], found = true, true
			for _, g := range s.byFile[file] {
				named := slices.DeleteFunc(slices.Clone(s.groups[g].tests), func(i int) bool { return !strings.Contains(plain, trace.PlainTitle(s.tests[i].Title)) })
				for _, i := range named {
					s.pick(i, []string{"the text names it"})
				}
				if len(named) == 0 {
					s.pickGroup(&s.groups[g], "the text names its file")
				}
			}
		}
	}
	return found
}

// plainSearch weighs each word by how rare it is, and returns what comes near
// the best match.
func (s *selection) plainSearch(_ context.Context, text string) ([]Hit, error) {
	holders := map[string][]int{}
	for _, word := range words(text) {
		if len(word) > 2 && !slices.Contains([]string{"the", "and", "for", "with", "that", "not", "test", "tests"}, word) {
			holders[word] = nil
		}
	}
	var all []Hit
	read := func(hit Hit, document string) {
		matched := false
		for _, word := range words(document) {
			if list, wanted := holders[word]; wanted && (list == nil || list[len(list)-1] != len(all)) {
				holders[word], matched = append(list, len(all)), true
			}
		}
		if matched {
			all = append(all, hit)
		}
	}
	for _, r := range s.catalog.Requirements {
		document := r.Text
		for _, column := range r.Columns {
			document += " " + column.Value
		}
		read(Hit{BehaviourID: r.ID, Reason: "it matches the text"}, document)
	}
	for _, e := range s.tests[:len(s.catalog.Tests)] {
		read(Hit{TestID: e.id, Reason: "its title matches the text"}, e.title)
		read(Hit{TestID: e.id, Reason: "its last failure matches the text"}, e.Failure)
	}
	scores, order := make([]float64, len(all)), make([]int, len(all))
	for _, word := range sortedKeys(holders) {
		for _, i := range holders[word] {
			scores[i] += math.Log(1 + float64(len(s.tests)+len(s.behaviours))/float64(len(holders[word])))
			order[i] = i
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	var hits []Hit
	for _, i := range order[:min(len(order), maxHits)] {
		if scores[i] >= 0.6*scores[order[0]] {
			hits = append(hits, all[i])
		}
	}
	return hits, nil
}
