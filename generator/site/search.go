package site

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

const searchIndex = "assets/search-index.js"

// addSearch adds the search page and its index. The index is a script, since a
// page that is opened from disk can load one but cannot fetch. It lists pages,
// each as its title, its URL and then its entries: [ID, verdict, text, titles...].
// A test that traces to nothing is an entry with no ID, and its outcome for a verdict.
func (s *Site) addSearch() {
	pages := make([][]byte, len(s.live))
	parallel.For(len(s.live), func(i int) {
		m := s.live[i]
		// A requirement that several modules show is found in the first.
		isElsewhere := func(r *trace.Requirement) bool { return r.Modules[0] != m.Name }
		requirements := slices.DeleteFunc(slices.Concat(m.Requirements, m.Undeclared), isElsewhere)
		_, unlinked := s.testsOf(m)
		pages[i] = indexPage(m.Title, EvidencePage(m.Name), requirements, unlinked)
	})
	if s.hasSharedPage() {
		pages = append(pages, indexPage("Shared tests", sharedPage, nil, s.p.Shared))
	}
	pages = slices.Insert(pages, 0, []byte("window.provedbyIndex=["))
	pages = append(pages, []byte("]\n"))
	index := bytes.Join(pages, nil)
	s.addFile(searchIndex, "", index)
	// With the checksum, a browser does not use the index of an earlier build.
	url := fmt.Sprintf("%s?v=%08x", searchIndex, crc32.ChecksumIEEE(index))
	s.addPage(searchPage, page{layout: "search", title: "Search", view: searchView{url}})
}

// indexPage returns the line of the index for one page.
func indexPage(title, url string, requirements []*trace.Requirement, unlinked []*trace.Test) []byte {
	line := []any{title, url}
	shown := titles{}
	for _, r := range requirements {
		entry := make([]string, 0, 3+len(r.Traces))
		if r.File == "" {
			entry = append(entry, r.ID, "not counted", "Its text is missing.")
		} else {
			entry = append(entry, r.ID, string(r.Verdict), r.Statement())
		}
		for _, tr := range r.Traces {
			entry = append(entry, shown.of(tr.Test))
		}
		line = append(line, entry)
	}
	for _, t := range unlinked {
		line = append(line, []string{"", t.Outcome(), t.FullTitle()})
	}
	data, _ := json.Marshal(line, jsontext.AllowInvalidUTF8(true)) // lists of strings always encode
	return append(data, ",\n"...)
}
