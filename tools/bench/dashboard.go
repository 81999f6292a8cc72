package main

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

var _ = area("dashboard", benchDashboard)

func benchDashboard(b *bench) error {
	dir, err := b.copyOf(b.real("storefront"))
	if err != nil {
		return err
	}
	if err := run(dir, b.binary, ingestArgs(0)...); err != nil {
		return err
	}
	small, err := b.serve(dir)
	if err != nil {
		return err
	}
	defer small.stop()
	if err := b.everyPage("storefront", small, "src/lib/money.js"); err != nil {
		return err
	}
	large, err := b.largeServer()
	if err != nil {
		return err
	}
	defer large.stop()
	return b.everyPage("100,000 tests", large, "tests/unit/module-aaa/core.test.js")
}

// everyPage times each tab and the pages behind it, from the request to the
// last byte. A page's first request also prepares what later ones reuse, so the
// slowest of those has a row of its own.
func (b *bench) everyPage(project string, s *server, changed string) error {
	var slowestFirst time.Duration
	var slowestPage string
	for _, page := range []string{
		"/behaviour", "/behaviour?q=total&verdict=verified", "/behaviour/{behaviours}",
		"/investigate", "/investigate?paths=" + changed, "/investigate?text=the+total+is+not+equal",
		"/queue", "/queue/{queue}", "/suites", "/suites/{suites}", "/suites/{suites}/plan",
		"/tests", "/tests?q=total&suite=fast", "/tests/{tests}",
	} {
		path, name := page, page
		if before, rest, ok := strings.Cut(page, "{"); ok {
			list, after, _ := strings.Cut(rest, "}")
			ids, err := s.ids("/v1/" + list)
			if err != nil {
				return err
			}
			path, name = before+url.PathEscape(ids[0])+after, before+"{id}"+after
		}
		times := make([]time.Duration, 1+2*b.runs)
		for i := range times {
			start := time.Now()
			if _, err := s.call(path, "", http.StatusOK); err != nil {
				return err
			}
			times[i] = time.Since(start)
		}
		row(fmt.Sprintf("`%s`, %s", name, project), figure{time: percentile(times[1:], 50)}, figure{time: 100 * time.Millisecond})
		if times[0] > slowestFirst {
			slowestFirst, slowestPage = times[0], name
		}
	}
	row(fmt.Sprintf("The slowest first request, `%s`, %s", slowestPage, project), figure{time: slowestFirst}, figure{})
	return nil
}
