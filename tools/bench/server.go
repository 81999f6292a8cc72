package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// server is a running `provedby serve`.
type server struct {
	url, dir string
	// started is the time from its launch to its first answer.
	started time.Duration
	cmd     *exec.Cmd
	client  http.Client
}

// serve starts the service on a project that may be written to. The caller stops it.
func (b *bench) serve(dir string) (*server, error) {
	s := &server{dir: dir, cmd: exec.Command(b.binary, "serve", "--listen", "127.0.0.1:0"), client: http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}}
	var stderr bytes.Buffer
	// With no token, nothing can reach a real provider.
	s.cmd.Dir, s.cmd.Stderr, s.cmd.Env = dir, &stderr, append(os.Environ(), "PROVEDBY_TOKEN=", "CIRCLE_TOKEN=", "GITHUB_TOKEN=")
	stdout, err := s.cmd.StdoutPipe()
	start := time.Now()
	if err = cmp.Or(err, s.cmd.Start()); err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if s.url = strings.TrimSpace(strings.TrimPrefix(line, "Serving on ")); err == nil {
		_, err = s.call("/v1/behaviours?q=total", "", http.StatusOK)
	}
	if s.started = time.Since(start); err != nil {
		s.stop()
		return nil, fmt.Errorf("serve: %w\n%.2000s", err, stderr.Bytes())
	}
	return s, nil
}

func (s *server) stop() {
	_ = s.cmd.Process.Kill() // it may have ended
	_ = s.cmd.Wait()
}

// call makes a GET, or a POST if there is a body, and returns the answer.
func (s *server) call(path, body string, want int) ([]byte, error) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	r, err := http.NewRequestWithContext(context.Background(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	reply, err := s.client.Do(r)
	if err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(reply.Body)
	if reply.StatusCode != want {
		err = fmt.Errorf("%s: status %d, want %d: %.300s", path, reply.StatusCode, want, answer)
	}
	return answer, errors.Join(err, reply.Body.Close())
}

// peakMemory is in MB, or 0 on a system with no /proc.
func (s *server) peakMemory() (kb int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &kb)
	return kb >> 10
}

// ingestArgs stores the project's two reports as the numbered run. A test fails
// in every other run, since one that changes no status is quicker to take in.
func ingestArgs(run int, flags ...string) []string {
	unit := [...]string{"reports/vitest.json", "reports/failed.json"}[run%2]
	return append([]string{"ingest", "--branch", "main", "--run-id", strconv.Itoa(run), unit, "reports/playwright.json"}, flags...)
}

// rewrite saves a file of a project, with one change, under a name.
func rewrite(dir, from, to, old, replacement string) error {
	text, err := os.ReadFile(filepath.Join(dir, from))
	if err == nil && !bytes.Contains(text, []byte(old)) {
		err = fmt.Errorf("%s lacks %s", from, old)
	}
	return cmp.Or(err, os.WriteFile(filepath.Join(dir, to), bytes.Replace(text, []byte(old), []byte(replacement), 1), 0o600))
}

// servable returns a copy of a project, with the reports that ingestArgs names.
func (b *bench) servable(source string) (string, error) {
	dir, err := b.copyOf(source)
	if err != nil {
		return "", err
	}
	return dir, rewrite(dir, "reports/vitest.json", "reports/failed.json", `"status": "passed"`, `"status": "failed"`)
}

// largeProject returns a copy of a project of 100,000 tests, with two suites.
func (b *bench) largeProject() (string, error) {
	source, err := b.generated(100, 340, "--faults")
	if err != nil {
		return "", err
	}
	dir, err := b.servable(source)
	if err != nil {
		return "", err
	}
	suites := `{"suites": [{"id": "fast", "tier": "unit", "job": "fast"}, {"id": "browser", "tier": "browser", "job": "browser"}],`
	return dir, rewrite(dir, "site/config.json", "site/config.json", "{", suites)
}

// largeServer serves 100,000 tests with a million stored results, which all
// areas share. The caller stops it.
func (b *bench) largeServer() (*server, error) {
	if dir := b.projects["served"]; dir != "" {
		return b.serve(dir)
	}
	dir, err := b.largeProject()
	for n := 0; n < 10 && err == nil; n++ {
		err = run(dir, b.binary, ingestArgs(n)...)
	}
	if err != nil {
		return nil, err
	}
	// The first start indexes the project, so that the next is a restart.
	first, err := b.serve(dir)
	if err != nil {
		return nil, err
	}
	first.stop()
	b.projects["served"] = dir
	return b.serve(dir)
}
