package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The files that a plan is asked about, in storefront and in the large project.
const (
	smallChange = "src/lib/money.js"
	largeChange = "tests/unit/module-aaa/core.test.js"
)

var client = http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

// start starts a command that serves, and returns the URL on the first line that it prints.
func start(cmd *exec.Cmd) string {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout := must(cmd.StdoutPipe())
	check(cmd.Start())
	line, _ := bufio.NewReader(stdout).ReadString('\n') // with no line, there is no URL
	url := regexp.MustCompile(`http://\S+`).FindString(line)
	if url == "" {
		stop(cmd)
		failf("%v printed no URL\n%.2000s", cmd.Args, &stderr)
	}
	return url
}

func stop(cmd *exec.Cmd) {
	_ = cmd.Process.Kill() // it may have ended
	_ = cmd.Wait()
}

// server is a running `provedby serve`.
type server struct {
	cmd *exec.Cmd
	url string
	// started is the time from its launch to its first answer.
	started time.Duration
}

// serve starts the service on a project that may be written to. The caller stops it.
func (b *bench) serve(dir string) *server {
	cmd := exec.Command(b.binary, "serve", "--listen", "127.0.0.1:0")
	cmd.Dir = dir
	// With no token, nothing can reach a real provider.
	cmd.Env = append(os.Environ(), "PROVEDBY_TOKEN=", "CIRCLE_TOKEN=", "GITHUB_TOKEN=")
	launched := time.Now()
	s := &server{cmd: cmd, url: start(cmd)}
	_, err := s.call("/v1/behaviours?q=total", "", http.StatusOK)
	s.started = time.Since(launched)
	if err != nil {
		stop(cmd)
		failf("serve: %w", err)
	}
	return s
}

// call makes a GET, or a POST if there is a body, and returns the answer.
func (s *server) call(path, body string, want int) ([]byte, error) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	r, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	reply, err := client.Do(r)
	if err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(reply.Body)
	if reply.StatusCode != want {
		err = fmt.Errorf("%s: status %d, want %d: %.300s", path, reply.StatusCode, want, answer)
	}
	return answer, errors.Join(err, reply.Body.Close())
}

func (s *server) get(path string) []byte { return must(s.call(path, "", http.StatusOK)) }

// ids returns the IDs on the first page of one of the API's lists.
func (s *server) ids(list string) (ids []string) {
	var page struct{ Items []struct{ ID string } }
	check(json.Unmarshal(s.get("/v1/"+list), &page))
	for _, item := range page.Items {
		ids = append(ids, item.ID)
	}
	if ids == nil {
		failf("/v1/%s lists nothing", list)
	}
	return ids
}

// peakMemory is in MB, or 0 on a system with no /proc.
func (s *server) peakMemory() int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kb int64
	_, _ = fmt.Sscan(rest, &kb)
	return kb / 1024
}

// ingestArgs stores the project's two reports as the numbered run. A test fails
// in every other run, since one that changes no status is quicker to take in.
func ingestArgs(run int, flags ...string) []string {
	unit := "reports/vitest.json"
	if run%2 == 1 {
		unit = "reports/failed.json"
	}
	args := []string{"ingest", "--branch", "main", "--run-id", strconv.Itoa(run), unit, "reports/playwright.json"}
	return append(args, flags...)
}

// servable returns a copy of a project, with the reports that ingestArgs names.
func (b *bench) servable(source string) string {
	dir := b.copyOf(source)
	write(dir, "reports/failed.json", changed(dir, "reports/vitest.json", `"status": "passed"`, `"status": "failed"`))
	return dir
}

// largeProject returns a copy of a project of 100,000 tests, with two suites.
func (b *bench) largeProject() string { return b.withSuites(100, 340) }

// withSuites returns a copy of a generated project with some faults, and with two suites.
func (b *bench) withSuites(modules, each int) string {
	const suites = `{"suites": [{"id": "fast", "tier": "unit", "job": "fast"},
		{"id": "browser", "tier": "browser", "job": "browser"}],`
	dir := b.servable(b.generated(modules, each, "--faults"))
	write(dir, "site/config.json", changed(dir, "site/config.json", "{", suites))
	return dir
}

// largeServer serves 100,000 tests with a million stored results, which all
// areas share. The caller stops it.
func (b *bench) largeServer() *server {
	if b.projects["served"] == "" {
		dir := b.largeProject()
		for n := range 10 {
			run(dir, b.binary, ingestArgs(n)...)
		}
		stop(b.serve(dir).cmd) // the first start indexes the project, so that the next is a restart
		b.projects["served"] = dir
	}
	return b.serve(b.projects["served"])
}
