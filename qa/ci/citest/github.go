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

func (s *Server) gitHubList(w http.ResponseWriter, r *http.Request, key string, items []object) {
	query := r.URL.Query()
	cut, next := page(items, query.Get("page"), s.state.PageSize)
	if next != 0 {
		query.Set("page", strconv.Itoa(next))
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, s.URL, r.URL.Path, query.Encode()))
	}
	answer(w, http.StatusOK, object{"total_count": len(items), key: cut})
}

func (s *Server) gitHubRunners() {
	list := func(w http.ResponseWriter, r *http.Request) {
		items := []object{
			{"id": 1, "name": "other", "status": "online", "busy": false, "labels": []object{{"name": "self-hosted"}}},
		}
		for i, runner := range s.state.Runners {
			status := "online"
			if runner.Offline {
				status = "offline"
			}
			if runner.Organization == (r.PathValue("repo") == "") {
				items = append(items, object{
					"id": i + 2, "name": runner.Name, "status": status, "busy": runner.Busy,
					"labels": []object{{"name": "self-hosted"}, {"name": "Linux"}, {"name": s.class}},
				})
			}
		}
		s.gitHubList(w, r, "runners", items)
	}
	s.mux.HandleFunc("GET "+actions+"/runners", list)
	s.mux.HandleFunc("GET /orgs/{owner}/actions/runners", list)
	// The jobs of State.Unclaimed are those of run 7.
	s.mux.HandleFunc("GET "+actions+"/runs", func(w http.ResponseWriter, r *http.Request) {
		run := object{"id": 7, "status": "queued"}
		s.gitHubList(w, r, "workflow_runs", slices.Repeat([]object{run}, min(1, s.state.Unclaimed)))
	})
	s.mux.HandleFunc("GET "+actions+"/runs/7/jobs", func(w http.ResponseWriter, r *http.Request) {
		job := object{"status": "queued", "labels": []string{"self-hosted", s.class}}
		s.gitHubList(w, r, "jobs", slices.Repeat([]object{job}, s.state.Unclaimed))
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

func (s *Server) gitHubTrigger(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Ref     string            `json:"ref"`
		Inputs  map[string]string `json:"inputs"`
		Details bool              `json:"return_run_details"`
	}
	err := json.UnmarshalRead(r.Body, &body, json.RejectUnknownMembers(true))
	if err != nil || len(body.Inputs) > 25 || len(fmt.Sprint(body.Inputs)) > 65535 {
		refuse(w, http.StatusUnprocessableEntity, "Invalid request")
		return
	}
	p, err := s.create(r, Trigger{Branch: body.Ref, Workflow: r.PathValue("file"), Parameters: body.Inputs})
	switch {
	case err != nil:
		refuse(w, http.StatusUnprocessableEntity, strings.Replace(err.Error(), "argument(s)", "inputs provided", 1))
	case body.Details && !s.state.NoRunDetails:
		answer(w, http.StatusOK, object{"workflow_run_id": p.id(), "html_url": s.URL + "/runs/" + p.ID})
	default:
		w.WriteHeader(http.StatusNoContent)
	}
}

func (s *Server) gitHubRuns() {
	s.mux.HandleFunc("POST "+actions+"/workflows/{file}/dispatches", s.gitHubTrigger)
	s.mux.HandleFunc("GET "+actions+"/workflows/{file}/runs", func(w http.ResponseWriter, r *http.Request) {
		var items []object
		for _, p := range slices.Backward(s.pipelines) {
			if p.Workflow == r.PathValue("file") {
				items = append(items, s.gitHubRun(p))
			}
		}
		s.gitHubList(w, r, "workflow_runs", items)
	})
	s.handle("GET "+actions+"/runs/{id}", func(w http.ResponseWriter, _ *http.Request, p *pipeline) {
		answer(w, http.StatusOK, s.gitHubRun(p))
	})
	s.handle("GET "+actions+"/runs/{id}/jobs", func(w http.ResponseWriter, r *http.Request, p *pipeline) {
		labels := strings.Split(cmp.Or(p.ended().RanOn, "self-hosted,"+s.class), ",")
		items := []object{
			{"id": 1, "name": "another", "status": "completed", "conclusion": "skipped", "labels": []string{}},
			p.progress(object{"id": 2, "name": p.job(), "html_url": s.URL + "/runs/" + p.ID + "/job/2", "labels": labels}),
		}
		if p.ended().Error != "" {
			items = nil
		}
		s.gitHubList(w, r, "jobs", items)
	})
	s.handle("POST "+actions+"/runs/{id}/cancel", func(w http.ResponseWriter, _ *http.Request, p *pipeline) {
		if p.result != nil {
			refuse(w, http.StatusConflict, "Cannot cancel a workflow run that is completed.")
			return
		}
		p.Canceled = true
		answer(w, http.StatusAccepted, object{})
	})
}

func (s *Server) gitHubArtifacts() {
	s.handle("GET "+actions+"/runs/{id}/artifacts", func(w http.ResponseWriter, r *http.Request, p *pipeline) {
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
		add("provedby-reports", p.ended().Reports)
		add("output", p.ended().Artifacts)
		s.gitHubList(w, r, "artifacts", items)
	})
	s.mux.HandleFunc("GET "+actions+"/artifacts/{id}/zip", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, s.storage+r.PathValue("id"), http.StatusFound)
	})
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
