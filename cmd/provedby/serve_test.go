package main

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/provedby/provedby/internal/gittest"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/api"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
)

// served is a `provedby serve` in a process of its own.
type served struct {
	*api.Client
	url     string
	process *exec.Cmd
}

func servedProject(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	gittest.Write(t, dir, map[string]string{
		"provedby.yaml":   "modules: [{module: app, matrix: app.md}]\n",
		"matrices/app.md": "| ID | Requirement |\n|---|---|\n| REQ-1 | It adds up. |\n",
		"junit.xml":       `<testsuite><testcase name="REQ-1: adds"/></testsuite>`,
	})
	return dir
}

// provedbyIn has none of the test's variables, which may be those of CI.
func provedbyIn(t *testing.T, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "provedby", args...)
	cmd.Dir, cmd.Env = dir, []string{"PROVEDBY_TOKEN=a-token"}
	return cmd
}

func startServing(t *testing.T, dir string) *served {
	t.Helper()
	s := &served{process: provedbyIn(t, dir, "serve", "--listen", "127.0.0.1:0")}
	s.process.Stderr = t.Output()
	stdout, err := s.process.StdoutPipe()
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.kill)
	line, _ := bufio.NewReader(stdout).ReadString('\n') // then it is no address
	s.url = strings.TrimSpace(strings.TrimPrefix(line, "Serving on "))
	s.Client, err = api.NewClient(s.url, "a-token")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *served) kill() {
	_ = s.process.Process.Kill() // it may have been killed already
	_ = s.process.Wait()
}

// post sends a run of new tests, all of which fail, and returns the status.
func (s *served) post(t *testing.T, run string, tests int) int {
	var report strings.Builder
	for i := range tests {
		fmt.Fprintf(&report, `<testcase name="REQ-1: %s case %d"><failure>%[1]s %[2]d</failure></testcase>`, run, i)
	}
	body, _ := json.Marshal(qa.IngestRequest{
		Origin:  ledger.Origin{CIRunID: run},
		Reports: []qa.ReportFile{{Content: "<testsuite>" + report.String() + "</testsuite>"}},
	})
	status, _, _ := s.Call(t.Context(), http.MethodPost, "/v1/ingest/run", body) // 0 if the service has gone
	return status
}

// runs returns the number of results of each stored run.
func (s *served) runs(t *testing.T) map[string]int {
	t.Helper()
	var queue reply.List[qa.Run]
	status, answer, err := s.Call(t.Context(), http.MethodGet, "/v1/queue?limit=1000", nil)
	if err != nil || status != http.StatusOK || json.Unmarshal(answer, &queue) != nil {
		t.Fatalf("the queue is %d %s: %v", status, answer, err)
	}
	runs := map[string]int{}
	for _, r := range queue.Items {
		runs[r.CIRunID] = r.Counts.Total
	}
	return runs
}

func TestAcknowledgedRunsSurviveAKill(t *testing.T) {
	t.Attr("requirement", "PB-QA-027")
	const size = 200
	dir, acknowledged := servedProject(t), []string{}
	for round := range 3 {
		s, acks := startServing(t, dir), make(chan string)
		var clients sync.WaitGroup
		for client := range 4 {
			clients.Go(func() {
				for n := 0; s.post(t, fmt.Sprint("run", round, client, n), size) == http.StatusOK; n++ {
					acks <- fmt.Sprint("run", round, client, n)
				}
			})
		}
		go func() { clients.Wait(); close(acks) }()
		for run := range acks {
			acknowledged = append(acknowledged, run)
			if len(acknowledged) >= 5*(round+1) {
				s.kill()
			}
		}
	}
	stored := startServing(t, dir).runs(t)
	for run, results := range stored {
		if results != size {
			t.Errorf("%s is stored in part, with %d results", run, results)
		}
	}
	for _, run := range acknowledged {
		if stored[run] == 0 {
			t.Errorf("%s was acknowledged, and is lost", run)
		}
	}
	if len(acknowledged) < 15 {
		t.Errorf("only %d runs were acknowledged", len(acknowledged))
	}
}

func TestMCPAnswersForTheCheckedOutBranch(t *testing.T) {
	t.Attr("requirement", "PB-MCP-011")
	gittest.Isolate(t)
	dir := servedProject(t)
	gittest.Run(t, dir, "init", "--quiet", "--initial-branch=main")
	gittest.Commit(t, dir, nil)
	gittest.Run(t, dir, "checkout", "--quiet", "-b", "feature")
	gittest.Write(t, dir, map[string]string{"app.js": "an edit"})
	withGit := func(args ...string) *exec.Cmd {
		cmd := provedbyIn(t, dir, args...)
		cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"))
		return cmd
	}
	if out, err := withGit("ingest", "junit.xml").CombinedOutput(); err != nil {
		t.Fatal(string(out), err)
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: withGit("mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	got, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "list_behaviours"})
	for _, want := range []string{"branch:feature", "work_tree:true", "verdict:verified", "sources:[work_tree]"} {
		if err != nil || !strings.Contains(fmt.Sprint(got.StructuredContent), want) {
			t.Errorf("got %v and %v, want %s", got, err, want)
		}
	}
}

func TestMCPBesideAServer(t *testing.T) {
	t.Attr("requirement", "PB-MCP-010, PB-MCP-009, PB-QA-009")
	dir := servedProject(t)
	s := startServing(t, dir)
	var sessions []*sdk.ClientSession
	for _, cmd := range []*exec.Cmd{provedbyIn(t, dir, "mcp"), provedbyIn(t, t.TempDir(), "mcp", "--server", s.url)} {
		client := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
		session, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer func() {
			if err := session.Close(); err != nil {
				t.Errorf("mcp did not end well: %v", err)
			}
		}()
		sessions = append(sessions, session)
	}
	expect := func(verdict string) {
		t.Helper()
		for _, session := range sessions {
			got, err := session.CallTool(t.Context(), &sdk.CallToolParams{
				Name: "inspect_behaviour", Arguments: map[string]any{"id": "REQ-1"},
			})
			if err != nil || !strings.Contains(fmt.Sprint(got.StructuredContent), "verdict:"+verdict) {
				t.Errorf("got %v and %v, want %s", got, err, verdict)
			}
		}
	}
	expect("untested")
	if out, err := provedbyIn(t, dir, "ingest", "--server", s.url, "junit.xml").CombinedOutput(); err != nil {
		t.Fatal(string(out), err)
	}
	expect("verified")
}
