package site

import (
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

const searchIndex = "assets/search-index.js"

// addSearch adds the search page and its index. The index is a script, since a
// page that is opened from disk can load one but cannot fetch. It lists pages,
// each as its title, its URL and then its entries: [ID, verdict, text, titles...].
// A test that traces to nothing is an entry with no ID, and its outcome for a verdict.
func (s *Site) addSearch(live []*project.Module) {
	parts := make([][]byte, len(live)+3)
	parts[0], parts[len(parts)-1] = []byte("window.provedbyIndex=["), []byte("]\n")
	parallel.For(len(live), func(i int) {
		m := live[i]
		own := slices.DeleteFunc(slices.Concat(m.Requirements, m.Undeclared), func(r *trace.Requirement) bool { return r.Modules[0] != m.Name })
		tests := m.Tests
		if len(live) == 1 {
			tests = slices.Concat(tests, s.p.Shared)
		}
		parts[i+1] = indexPage(m.Title, EvidencePage(m.Name), own, slices.Concat(m.Requirements, m.Undeclared), tests)
	})
	if len(live) != 1 {
		parts[len(live)+1] = indexPage("Shared tests", sharedPage, nil, nil, s.p.Shared)
	}
	sum := crc32.NewIEEE()
	for _, part := range parts {
		sum.Write(part)
	}
	s.addFile(searchIndex, source{data: parts})
	s.addPage("search.html", page{Layout: "search", Title: "Search", view: searchView{fmt.Sprintf("%s?v=%08x", searchIndex, sum.Sum32())}})
}

// indexPage lists a page's own requirements, and the tests that none of those it shows has.
func indexPage(title, url string, own, shown []*trace.Requirement, tests []*trace.Test) []byte {
	size, long := 0, titles{}
	traced := make(map[*trace.Test]bool, len(tests))
	for _, r := range shown {
		size += len(r.Text) + 48
		for _, t := range r.Traces {
			traced[t.Test], size = true, size+min(len(t.Test.Title), maxTitle)+3
		}
	}
	out := append(make([]byte, 0, size), '[')
	add := func(texts ...string) {
		for _, text := range texts {
			out, _ = jsontext.AppendQuote(out, text) // it replaces what is not UTF-8
			out = append(out, ',')
		}
	}
	add(title, url)
	for _, r := range own {
		out = append(out, '[')
		if r.File == "" {
			add(r.ID, "not counted", "Its text is missing.")
		} else {
			add(r.ID, string(r.Verdict), r.Statement())
		}
		for _, t := range r.Traces {
			add(long.of(t.Test))
		}
		out = append(out[:len(out)-1], "],"...)
	}
	for _, t := range tests {
		if !traced[t] {
			out = append(out, '[')
			add("", t.Outcome(), t.FullTitle())
			out = append(out[:len(out)-1], "],"...)
		}
	}
	return append(out[:len(out)-1], "],\n"...)
}
