package citest

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

// NewGitHub starts a GitHub for any repository, whose runners have the labels
// self-hosted and label. A run's title holds its inputs, as run-name can make it.
func NewGitHub(t testing.TB, label string) *Server {
	t.Helper()
	s := start(t, label, "Authorization", "Bearer "+Token)
	s.gitHubRunners()
	s.gitHubRuns()
	s.gitHubArtifacts()
	s.env = map[string]string{"GITHUB_TOKEN": Token, "GITHUB_API_URL": s.URL}
	return s
}

const actions = "/repos/{owner}/{repo}/actions"

func (s *Server) gitHubList(c call, key string, items []object) {
	query := c.r.URL.Query()
	cut, next := page(items, query.Get("page"))
	if next != 0 {
		query.Set("page", strconv.Itoa(next))
		c.w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, s.URL, c.r.URL.Path, query.Encode()))
	}
	c.ok(object{"total_count": len(items), key: cut})
}

func (s *Server) gitHubRunners() {
	list := func(c call) {
		items := []object{
			{"id": 1, "name": "other", "status": "online", "busy": false, "labels": []object{{"name": "self-hosted"}}},
		}
		for i, runner := range s.state.Runners {
			status := "online"
			if runner.Offline {
				status = "offline"
			}
			if runner.Organization == (c.r.PathValue("repo") == "") {
				items = append(items, object{
					"id": i + 2, "name": runner.Name, "status": status, "busy": runner.Busy,
					"labels": []object{{"name": "self-hosted"}, {"name": "Linux"}, {"name": s.class}},
				})
			}
		}
		s.gitHubList(c, "runners", items)
	}
	s.handle("GET "+actions+"/runners", list)
	s.handle("GET /orgs/{owner}/actions/runners", list)
	// The jobs of State.Unclaimed are those of run 7.
	s.handle("GET "+actions+"/runs", func(c call) {
		run := object{"id": 7, "status": "queued"}
		s.gitHubList(c, "workflow_runs", slices.Repeat([]object{run}, min(1, s.state.Unclaimed)))
	})
	s.handle("GET "+actions+"/runs/7/jobs", func(c call) {
		job := object{"status": "queued", "labels": []string{"self-hosted", s.class}}
		s.gitHubList(c, "jobs", slices.Repeat([]object{job}, s.state.Unclaimed))
	})
}

// progress adds the status and the conclusion to a run, or to its job.
func (p *pipeline) progress(more object) object {
	more["status"] = "completed"
	word := p.status("queued", "in_progress", "success", "failure", "cancelled")
	switch {
	case p.result == nil && !p.Canceled:
		more["status"] = word
		more["conclusion"] = nil
	case p.ended().Error != "":
		more["conclusion"] = "startup_failure"
	default:
		more["conclusion"] = word
	}
	return more
}

func (s *Server) gitHubRun(p *pipeline) object {
	title := "QA " + strings.Join(slices.Sorted(maps.Values(p.Parameters)), " ")
	return p.progress(object{
		"id": p.id(), "name": "QA", "display_title": title, "event": "workflow_dispatch",
		"head_branch": p.Branch, "head_sha": p.Commit, "run_number": p.number, "run_attempt": p.attempts,
		"html_url": s.URL + "/runs/" + p.ID, "created_at": p.created,
		"updated_at": p.created.Add(time.Duration(p.attempts) * time.Second),
	})
}

func (s *Server) gitHubTrigger(c call) {
	var body struct {
		Ref     string            `json:"ref"`
		Inputs  map[string]string `json:"inputs"`
		Details bool              `json:"return_run_details"`
	}
	err := json.UnmarshalRead(c.r.Body, &body, json.RejectUnknownMembers(true))
	if err != nil || len(body.Inputs) > 25 || len(fmt.Sprint(body.Inputs)) > 65535 {
		c.refuse(http.StatusUnprocessableEntity, "Invalid request")
		return
	}
	p, err := s.create(c.r, Trigger{Branch: body.Ref, Workflow: c.r.PathValue("file"), Parameters: body.Inputs})
	switch {
	case err != nil:
		c.refuse(http.StatusUnprocessableEntity, strings.Replace(err.Error(), "argument(s)", "inputs provided", 1))
	case body.Details && !s.state.NoRunDetails:
		c.ok(object{"workflow_run_id": p.id(), "html_url": s.URL + "/runs/" + p.ID})
	default:
		c.w.WriteHeader(http.StatusNoContent)
	}
}

func (s *Server) gitHubRuns() {
	s.handle("POST "+actions+"/workflows/{file}/dispatches", s.gitHubTrigger)
	s.handle("GET "+actions+"/workflows/{file}/runs", func(c call) {
		var items []object
		for _, p := range slices.Backward(s.pipelines) {
			if p.Workflow == c.r.PathValue("file") {
				items = append(items, s.gitHubRun(p))
			}
		}
		s.gitHubList(c, "workflow_runs", items)
	})
	s.handle("GET "+actions+"/runs/{id}", func(c call) {
		c.ok(s.gitHubRun(c.p))
	})
	s.handle("GET "+actions+"/runs/{id}/jobs", func(c call) {
		p := c.p
		labels := strings.Split(cmp.Or(p.ended().RanOn, "self-hosted,"+s.class), ",")
		items := []object{
			{"id": 1, "name": "another", "status": "completed", "conclusion": "skipped", "labels": []string{}},
			p.progress(object{"id": 2, "name": p.job(), "html_url": s.URL + "/runs/" + p.ID + "/job/2", "labels": labels}),
		}
		items = slices.Concat(s.state.OtherJobs, items)
		if p.ended().Error != "" {
			items = nil
		}
		s.gitHubList(c, "jobs", items)
	})
	s.handle("POST "+actions+"/runs/{id}/cancel", func(c call) {
		if c.p.result != nil {
			c.refuse(http.StatusConflict, "Cannot cancel a workflow run that is completed.")
			return
		}
		c.p.Canceled = true
		c.answer(http.StatusAccepted, object{})
	})
}

func (s *Server) gitHubArtifacts() {
	s.handle("GET "+actions+"/runs/{id}/artifacts", func(c call) {
		var items []object
		add := func(name string, files map[string][]byte) {
			if len(files) > 0 {
				data := zipped(files)
				items = append(items, object{
					"id": s.store(data), "name": name, "size_in_bytes": len(data), "expired": false,
					"digest": fmt.Sprintf("sha256:%x", sha256.Sum256(data)),
				})
			}
		}
		add("provedby-reports", c.p.ended().Reports)
		add("output", c.p.ended().Artifacts)
		s.gitHubList(c, "artifacts", items)
	})
	s.handle("GET "+actions+"/artifacts/{number}/zip", func(c call) { s.redirect(c, c.r.PathValue("number")) })
}

func zipped(files map[string][]byte) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, _ := archive.Create(name) // a buffer takes every write
		_, _ = w.Write(files[name])
	}
	_ = archive.Close()
	return data.Bytes()
}
