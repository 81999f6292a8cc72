package ui

import (
	"fmt"
	"html/template"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/catalog"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"asset": assetURL, "item": item, "markdown": cell, "statement": statement, "words": words, "sentence": sentence,
		"number": number, "count": count, "duration": duration, "percent": percent, "segments": segments,
		"lastStatus": lastStatus, "borrowed": borrowed,
		"tabs":    func() []tab { return tabs },
		"only":    func(s catalog.Source) []catalog.Source { return []catalog.Source{s} },
		"list":    func(items ...string) []string { return items },
		"short":   func(commit string) string { return commit[:min(len(commit), 7)] },
		"few":     func(ids []string) []string { return lists.First(ids, 4) },
		"minus":   func(a, b int) int { return a - b },
		"facet":   func(label, name string, values []qa.Facet) facet { return facet{label, name, values} },
		"search":  func(noun, hint string, kept []field) search { return search{noun, hint, kept} },
		"mark":    func(s trace.Status) string { return marks[s] },
		"elapsed": func(j ledger.Job) float64 { return j.FinishedAt.Sub(j.StartedAt).Seconds() },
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

func lastStatus(s *trace.Status) string {
	if s == nil {
		return catalog.NeverRun
	}
	return string(*s)
}

var owners = map[catalog.Source]string{
	catalog.FromWorkTree: "uncommitted changes", catalog.FromChanges: "a run on unknown changes",
	catalog.FromReport: "the given reports", catalog.FromEvidence: "committed evidence",
}

// borrowed says whose results stand in for the branch's own, or "".
func borrowed(sources []catalog.Source) string {
	others := lists.Except(sources, catalog.FromBranch, "")
	return strings.Join(lists.Map(others, func(s catalog.Source) string { return owners[s] }), " and ")
}

func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// percent rounds up, so that a test which flaked once never reads as 0%.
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

// sentence ends a message of the service with a stop, and gives it a capital
// unless it starts with a name, such as that of a branch or a file.
func sentence(message string) string {
	word, _, _ := strings.Cut(message, " ")
	if strings.Contains(" a an every it its no nothing tests the there ", " "+word+" ") {
		initial, size := utf8.DecodeRuneInString(message)
		message = string(unicode.ToUpper(initial)) + message[size:]
	}
	return strings.TrimRight(message, ". ") + "."
}

// segment is one verdict's part of the bar, in percent of its width.
type segment struct {
	Verdict     string
	Left, Width float64
}

// segments leaves out the retired behaviours, as every count of the site does.
func segments(verdicts []qa.Facet) (parts []segment) {
	total := 0.0
	for _, v := range verdicts {
		if v.ID != string(trace.Retired) {
			parts = append(parts, segment{v.ID, total, float64(v.Count)})
			total += float64(v.Count)
		}
	}
	// A few failures among thousands must still show.
	const least = 0.5
	spare := 100 - least*float64(len(parts))
	for i := range parts {
		parts[i].Left, parts[i].Width = parts[i].Left/total*spare+least*float64(i), parts[i].Width/total*spare+least
	}
	return parts
}
