package main

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

func benchDashboard(b *bench) {
	dir := b.copyOf(b.real("storefront"))
	run(dir, b.binary, ingestArgs(0)...)
	small := b.serve(dir)
	defer stop(small.cmd)
	b.everyPage("storefront", small, smallChange)
	large := b.largeServer()
	defer stop(large.cmd)
	b.everyPage("100,000 tests", large, largeChange)
	b.levelPages()
}

// levelPages times what the dashboard, the API and the tools show of levels.
func (b *bench) levelPages() {
	const project = "100,000 tests in five levels"
	dir := b.largeProject()
	defer remove(dir)
	top := b.addParents(dir, 5)
	s := b.serve(dir)
	defer stop(s.cmd)
	for _, page := range []string{"/behaviour?level=2", "/behaviour?under={id}", "/behaviour/{id}"} {
		_, median := timeWarm(2*b.runs, func() { s.get(strings.Replace(page, "{id}", top, 1)) })
		timeRow(fmt.Sprintf("`%s`, %s", page, project), median, 100*millisecond)
	}
	plain := routes{server: s, project: project, runs: 2 * b.runs, status: http.StatusOK}
	plain.time("GET /v1/behaviours", "list_behaviours", object{"under": top})
	plain.time("GET /v1/behaviours/{id}", "inspect_behaviour", object{"id": top})
	plain.time("GET /v1/behaviours/{id}/proof", "", object{"id": top})
}

// everyPage times each tab and the pages behind it, from the request to the
// last byte. A page's first request also prepares what later ones reuse, so the
// slowest of those has a row of its own.
func (b *bench) everyPage(project string, s *server, changed string) {
	var slowestFirst time.Duration
	var slowestPage string
	// measure times the pages of a tab. {id} stands for the first item of a list of the API.
	measure := func(list string, pages ...string) {
		for _, page := range pages {
			path := page
			if strings.Contains(page, "{id}") {
				path = strings.Replace(page, "{id}", url.PathEscape(s.ids(list)[0]), 1)
			}
			first, median := timeWarm(2*b.runs, func() { s.get(path) })
			timeRow(fmt.Sprintf("`%s`, %s", page, project), median, 100*millisecond)
			if first > slowestFirst {
				slowestFirst = first
				slowestPage = page
			}
		}
	}
	measure("behaviours", "/behaviour", "/behaviour?q=total&verdict=verified", "/behaviour/{id}")
	measure("", "/investigate", "/investigate?paths="+changed, "/investigate?text=the+total+is+not+equal")
	measure("queue", "/queue", "/queue/{id}")
	measure("suites", "/suites", "/suites/{id}", "/suites/{id}/plan")
	measure("tests", "/tests", "/tests?q=total&suite=fast", "/tests/{id}")
	timeRow(fmt.Sprintf("The slowest first request, `%s`, %s", slowestPage, project), slowestFirst, 0)
}
