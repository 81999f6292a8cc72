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
	s := start(t, label, "Authorization", "Bearer "+Token, func(s *Server, mux *http.ServeMux) {
		s.gitHubRunners(mux)
		s.gitHubRuns(mux)
		s.gitHubArtifacts(mux)
	})
	s.env = map[string]string{"GITHUB_TOKEN": Token, "GITHUB_API_URL": s.URL}
	return s
}

const (
	actions = "/repos/{owner}/{repo}/actions"
	// backlogRun is the run whose jobs are State.Unclaimed.
	backlogRun = 7
)

func (s *Server) gitHubList(w http.ResponseWriter, r *http.Request, key string, items []object) {
	query := r.URL.Query()
	cut, next := page(items, query.Get("page"), s.state.PageSize)
	if next != 0 {
		query.Set("page", strconv.Itoa(next))
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, s.URL, r.URL.Path, query.Encode()))
	}
	answer(w, http.StatusOK, object{"total_count": len(items), key: cut})
}

func (s *Server) gitHubRunners(mux *http.ServeMux) {
	list := func(w http.ResponseWriter, r *http.Request) {
		items := []object{{"id": 1, "name": "other", "status": "online", "busy": false, "labels": []object{{"name": "self-hosted"}}}}
		for i, runner := range s.state.Runners {
			if runner.Organization == (r.PathValue("repo") == "") {
				items = append(items, object{
					"id": i + 2, "name": runner.Name, "status": map[bool]string{false: "online", true: "offline"}[runner.Offline], "busy": runner.Busy,
					"labels": []object{{"name": "self-hosted"}, {"name": "Linux"}, {"name": s.class}},
				})
			}
		}
		s.gitHubList(w, r, "runners", items)
	}
	mux.HandleFunc("GET "+actions+"/runners", list)
	mux.HandleFunc("GET /orgs/{owner}/actions/runners", list)
	mux.HandleFunc("GET "+actions+"/runs", func(w http.ResponseWriter, r *http.Request) {
		s.gitHubList(w, r, "workflow_runs", slices.Repeat([]object{{"id": backlogRun, "status": "queued"}}, min(1, s.state.Unclaimed)))
	})
	mux.HandleFunc(fmt.Sprint("GET ", actions, "/runs/", backlogRun, "/jobs"), func(w http.ResponseWriter, r *http.Request) {
		s.gitHubList(w, r, "jobs", slices.Repeat([]object{{"status": "queued", "labels": []string{"self-hosted", s.class}}}, s.state.Unclaimed))
	})
}

// progress holds the status and the conclusion of a run, or of its job.
func (p *pipeline) progress(more object) object {
	more["status"] = "completed"
	switch word := p.status("queued", "in_progress", "success", "failure", "cancelled"); {
	case p.result == nil && !p.Canceled:
		more["status"], more["conclusion"] = word, nil
	case p.ended().Error != "":
		more["conclusion"] = "startup_failure"
	default:
		more["conclusion"] = word
	}
	return more
}

func (s *Server) gitHubRun(p *pipeline) object {
	id, _ := strconv.Atoi(p.ID)
	return p.progress(object{
		"id": id, "name": "QA", "display_title": "QA " + strings.Join(slices.Sorted(maps.Values(p.Parameters)), " "), "event": "workflow_dispatch",
		"head_branch": p.Branch, "head_sha": p.Commit, "run_number": p.number, "run_attempt": p.attempts,
		"html_url": s.URL + "/runs/" + p.ID, "created_at": p.created, "updated_at": p.created.Add(time.Duration(p.attempts) * time.Second),
	})
}

func (s *Server) gitHubTrigger(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Ref     string            `json:"ref"`
		Inputs  map[string]string `json:"inputs"`
		Details bool              `json:"return_run_details"`
	}
	if err := json.UnmarshalRead(r.Body, &body, json.RejectUnknownMembers(true)); err != nil || len(body.Inputs) > 25 || len(fmt.Sprint(body.Inputs)) > 65535 {
		refuse(w, http.StatusUnprocessableEntity, "Invalid request")
	} else if p, refusal := s.create(r, Trigger{Branch: body.Ref, Workflow: r.PathValue("file"), Parameters: body.Inputs}); p == nil {
		refuse(w, http.StatusUnprocessableEntity, strings.Replace(refusal, "argument(s)", "inputs provided", 1))
	} else if run := s.gitHubRun(p); body.Details && !s.state.NoRunDetails {
		answer(w, http.StatusOK, object{"workflow_run_id": run["id"], "html_url": run["html_url"]})
	} else {
		w.WriteHeader(http.StatusNoContent)
	}
}

func (s *Server) gitHubRuns(mux *http.ServeMux) {
	mux.HandleFunc("POST "+actions+"/workflows/{file}/dispatches", s.gitHubTrigger)
	mux.HandleFunc("GET "+actions+"/workflows/{file}/runs", func(w http.ResponseWriter, r *http.Request) {
		var items []object
		for _, p := range slices.Backward(s.pipelines) {
			if p.Workflow == r.PathValue("file") {
				items = append(items, s.gitHubRun(p))
			}
		}
		s.gitHubList(w, r, "workflow_runs", items)
	})
	s.handle(mux, "GET "+actions+"/runs/{id}", func(w http.ResponseWriter, _ *http.Request, p *pipeline) {
		answer(w, http.StatusOK, s.gitHubRun(p))
	})
	s.handle(mux, "GET "+actions+"/runs/{id}/jobs", func(w http.ResponseWriter, r *http.Request, p *pipeline) {
		items := []object{
			{"id": 1, "name": "another", "status": "completed", "conclusion": "skipped", "labels": []string{}},
			p.progress(object{"id": 2, "name": p.job(), "html_url": s.URL + "/runs/" + p.ID + "/job/2", "labels": strings.Split(cmp.Or(p.ended().RanOn, "self-hosted,"+s.class), ",")}),
		}
		if p.ended().Error != "" {
			items = nil
		}
		s.gitHubList(w, r, "jobs", items)
	})
	s.handle(mux, "POST "+actions+"/runs/{id}/cancel", func(w http.ResponseWriter, _ *http.Request, p *pipeline) {
		if p.result != nil {
			refuse(w, http.StatusConflict, "Cannot cancel a workflow run that is completed.")
			return
		}
		p.Canceled = true
		answer(w, http.StatusAccepted, object{})
	})
}

// gitHubArtifacts gives a run two artifacts at most, whose IDs are the run's
// with 0 or 1 after it.
func (s *Server) gitHubArtifacts(mux *http.ServeMux) {
	files := func(p *pipeline) []map[string][]byte {
		return []map[string][]byte{p.ended().Reports, p.ended().Artifacts}
	}
	s.handle(mux, "GET "+actions+"/runs/{id}/artifacts", func(w http.ResponseWriter, r *http.Request, p *pipeline) {
		var items []object
		for i, name := range []string{"provedby-reports", "output"} {
			if data := zipped(files(p)[i]); len(files(p)[i]) > 0 {
				id, _ := strconv.Atoi(p.ID + strconv.Itoa(i))
				items = append(items, object{"id": id, "name": name, "size_in_bytes": len(data), "expired": false, "digest": fmt.Sprintf("sha256:%x", sha256.Sum256(data))})
			}
		}
		s.gitHubList(w, r, "artifacts", items)
	})
	mux.HandleFunc("GET "+actions+"/artifacts/{id}/zip", func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		s.redirect(w, r, zipped(files(s.find(strconv.Itoa(id / 10)))[id%10]))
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
