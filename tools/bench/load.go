package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// load is one kind of request, with the paths to ask in turn and the times that they took.
type load struct {
	name  string
	paths []string
	times []time.Duration
}

// underLoad has 16 clients ask without a pause for as long as two ingests go on.
func (b *bench) underLoad(s *server) {
	loads := []*load{
		{name: "a search", paths: searches()},
		{name: "a list page", paths: append(s.pages("tests?status=pass"), s.pages("behaviours?verdict=verified")...)},
		{name: "a proof", paths: s.proofs()},
	}
	asking, stopAsking := context.WithCancel(context.Background())
	defer stopAsking()
	var clients errgroup.Group
	var mu sync.Mutex
	requests := 0
	for client := range 16 {
		clients.Go(func() error {
			// Each client starts somewhere else in the lists.
			for n := client * 1009; asking.Err() == nil; n++ {
				l := loads[n%len(loads)]
				round := n / len(loads)
				start := time.Now()
				if _, err := s.call(l.paths[round%len(l.paths)], "", http.StatusOK); err != nil {
					return err
				}
				took := time.Since(start)
				mu.Lock()
				l.times = append(l.times, took)
				requests++
				mu.Unlock()
			}
			return nil
		})
	}
	took := timed(func() {
		for n := range 2 {
			run(s.cmd.Dir, b.binary, ingestArgs(200+n, "--server", s.url)...)
		}
	})
	stopAsking()
	check(clients.Wait())
	for _, l := range loads {
		timeRow("p95 of "+l.name+", 16 clients during ingests", percentile(l.times, 95), 20*millisecond)
	}
	s.memoryRow(fmt.Sprintf("Those two ingests, beside %d requests and no error", requests), took, 0)
}

// searches returns the paths that search the tests and the behaviours for each pair of some common words.
func searches() (paths []string) {
	words := strings.Fields(`filter chart table export axis group range value record visit measure listing
		tooltip legend baseline outlier`)
	for _, second := range words {
		for _, first := range words {
			query := "?q=" + first + "+" + second
			paths = append(paths, "/v1/tests"+query, "/v1/behaviours"+query)
		}
	}
	return paths
}

// pages returns the paths of the first 100 pages of a list.
func (s *server) pages(list string) (paths []string) {
	var page struct {
		Next string `json:"next_cursor"`
	}
	for range 100 {
		path := "/v1/" + list + "&cursor=" + url.QueryEscape(page.Next)
		paths = append(paths, path)
		check(json.Unmarshal(s.get(path), &page))
	}
	return paths
}

func (s *server) proofs() (paths []string) {
	for _, id := range s.ids("behaviours?limit=1000&q=chart") {
		paths = append(paths, "/v1/behaviours/"+id+"/proof")
	}
	return paths
}
