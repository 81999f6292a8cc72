package ui

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"asset":     assetURL,
		"item":      item,
		"markdown":  cell,
		"statement": statement,
		"words":     words,
		"sentence":  sentence,
		"number":    number,
		"count":     count,
		"duration":  duration,
		"percent":   percent,
		"segments":  segments,
		"borrowed":  borrowed,
		"tabs":      func() []tab { return tabs },
		"only":      func(s catalog.Source) []catalog.Source { return []catalog.Source{s} },
		"list":      func(items ...string) []string { return items },
		"few":       func(ids []string) []string { return lists.First(ids, 4) },
		"facet":     func(label, name string, values []qa.Facet) facet { return facet{label, name, values} },
		"search":    func(noun, hint string, kept []field) search { return search{noun, hint, kept} },
		"mark":      func(s trace.Status) string { return marks[s] },
		"history":   history,
		"elapsed":   func(j ledger.Job) float64 { return j.FinishedAt.Sub(j.StartedAt).Seconds() },
	}
}

// facet is a parameter with the values that it can take.
type facet struct {
	Label, Name string
	Values      []qa.Facet
}

// search is a tab's search form, with the filters that it keeps.
type search struct {
	Noun, Hint string
	Kept       []field
}

// marks tell the results of a history strip apart where colour cannot.
var marks = map[trace.Status]string{trace.Pass: "✓", trace.Fail: "✕", trace.Flaky: "~", trace.Skip: "–"}

// pastResult is one mark of a history strip. Branch is empty for the page's own.
type pastResult struct {
	Status trace.Status
	Branch string
}

func (r pastResult) String() string { return view.Join(" on ", string(r.Status), r.Branch) }

func history(t qa.Test) []pastResult {
	results := view.Map(t.Recent, func(s trace.Status) pastResult { return pastResult{Status: s} })
	for i, branch := range t.RecentOn {
		results[i].Branch = branch
	}
	return results
}

// owners says in words whose a result is.
var owners = map[catalog.Source]string{
	catalog.FromWorkTree: "uncommitted changes", catalog.FromChanges: "a run on unknown changes",
	catalog.FromReport: "the given reports", catalog.FromEvidence: "committed evidence",
}

// borrowed says whose results stand in for the branch's own, or "".
func borrowed(sources []catalog.Source) string {
	others := lists.Except(sources, catalog.FromBranch, "")
	return strings.Join(view.Map(others, func(s catalog.Source) string { return owners[s] }), " and ")
}

func number(n int) string { return humanize.Comma(int64(n)) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// percent rounds up, so that a test which flaked once never reads as 0%.
// It first takes a little off, since 0.14*100 is just over 14 in floating point.
func percent(share float64) string { return fmt.Sprintf("%.0f%%", math.Ceil(share*100-1e-9)) }

func duration(seconds float64) string {
	whole := int(math.Round(seconds))
	switch {
	case seconds <= 0:
		return ""
	case seconds < 0.9995:
		return fmt.Sprintf("%.0f ms", max(seconds*1000, 1))
	case seconds < 9.95:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", seconds), ".0") + " s"
	case whole < 60:
		return fmt.Sprintf("%d s", whole)
	case whole < 3600:
		return strings.TrimSuffix(fmt.Sprintf("%d min %d s", whole/60, whole%60), " 0 s")
	default:
		return strings.TrimSuffix(fmt.Sprintf("%d h %d min", whole/3600, whole%3600/60), " 0 min")
	}
}

// ordinaryWords are those that a message of the service can start with, beside names.
var ordinaryWords = strings.Fields("a an every it its no nothing tests the there")

// sentence ends a message of the service with a stop, and gives it a capital
// unless it starts with a name, such as that of a branch or a file.
func sentence(message string) string {
	word, _, _ := strings.Cut(message, " ")
	if slices.Contains(ordinaryWords, word) {
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	return strings.TrimRight(message, ". ") + "."
}

// segment is one verdict's part of the bar, in percent of its width.
type segment struct {
	Verdict     string
	Left, Width float64
}

// segments divides the bar among the verdicts. It leaves out the retired behaviours, as the site does.
func segments(verdicts []qa.Facet) (parts []segment) {
	verdicts = lists.Without(verdicts, func(v qa.Facet) bool { return v.ID == string(trace.Retired) })
	total := 0
	for _, v := range verdicts {
		total += v.Count
	}
	// Each has at least this width, so that a few failures among thousands still show.
	const least = 0.5
	spare := 100 - least*float64(len(verdicts))
	left := 0.0
	for _, v := range verdicts {
		width := least + spare*float64(v.Count)/float64(total)
		parts = append(parts, segment{v.ID, left, width})
		left += width
	}
	return parts
}
