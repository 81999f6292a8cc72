package citest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

// NewCircleCI starts a CircleCI, with its runner API, for any project on the class.
func NewCircleCI(t testing.TB, class string) *Server {
	t.Helper()
	s := start(t, class, "Circle-Token", Token)
	s.circleRunners()
	s.circlePipelines()
	s.circleResults()
	s.env = map[string]string{
		"CIRCLE_TOKEN":            Token,
		"CIRCLECI_API_URL":        s.URL + "/api/v2",
		"CIRCLECI_RUNNER_API_URL": s.URL + "/api/v3",
	}
	return s
}

const circleProject = "/api/v2/project/{vcs}/{org}/{repo}"

func circleList[T any](s *Server, w http.ResponseWriter, r *http.Request, items []T) {
	cut, next := page(items, r.FormValue("page-token"), s.state.PageSize)
	body := object{"items": cut, "next_page_token": nil}
	if next != 0 {
		body["next_page_token"] = strconv.Itoa(next)
	}
	answer(w, http.StatusOK, body)
}

func (s *Server) circleRunners() {
	s.mux.HandleFunc("GET /api/v3/runner", func(w http.ResponseWriter, r *http.Request) {
		var items []object
		for _, runner := range s.state.Runners {
			seen := time.Now()
			if runner.Offline {
				seen = seen.Add(-5 * time.Minute) // it stays listed for 12 hours
			}
			if r.FormValue("resource-class") == s.class {
				items = append(items, object{
					"resource_class": s.class, "name": runner.Name, "hostname": runner.Name,
					"ip": "192.0.2.7", "last_connected": seen, "last_used": nil,
				})
			}
		}
		answer(w, http.StatusOK, object{"items": items})
	})
	s.mux.HandleFunc("GET /api/v3/runner/tasks", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, object{"unclaimed_task_count": s.state.Unclaimed})
	})
	s.mux.HandleFunc("GET /api/v3/runner/tasks/running", func(w http.ResponseWriter, _ *http.Request) {
		running := s.state.Running
		for _, p := range s.pipelines {
			if p.started && p.result == nil && !p.Canceled {
				running++
			}
		}
		answer(w, http.StatusOK, object{"running_runner_tasks": running})
	})
}

func (s *Server) circleTrigger(w http.ResponseWriter, r *http.Request) {
	type ref struct {
		Branch string `json:"branch"`
	}
	var body struct {
		Branch     string            `json:"branch"`
		Definition string            `json:"definition_id"`
		Config     ref               `json:"config"`
		Checkout   ref               `json:"checkout"`
		Parameters map[string]string `json:"parameters"`
	}
	err := json.UnmarshalRead(r.Body, &body, json.RejectUnknownMembers(true))
	valid := err == nil && len(body.Parameters) <= 100
	for _, value := range body.Parameters {
		valid = valid && len(value) <= 512
	}
	if !valid {
		refuse(w, http.StatusBadRequest, "Invalid request")
		return
	}
	p, err := s.create(r, Trigger{
		Branch:       cmp.Or(body.Checkout.Branch, body.Branch),
		ConfigBranch: body.Config.Branch,
		DefinitionID: body.Definition,
		Parameters:   body.Parameters,
	})
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	answer(w, http.StatusCreated, object{"id": p.ID, "number": p.number, "state": "created", "created_at": p.created})
}

func (s *Server) circlePipelines() {
	s.mux.HandleFunc("POST "+circleProject+"/pipeline", s.circleTrigger)
	s.mux.HandleFunc("POST "+circleProject+"/pipeline/run", s.circleTrigger)
	s.handle("GET /api/v2/pipeline/{id}", func(w http.ResponseWriter, _ *http.Request, p *pipeline) {
		body := object{"id": p.ID, "number": p.number, "state": "created", "created_at": p.created, "errors": []object{}}
		if p.ConfigBranch == "" {
			body["vcs"] = object{"revision": p.Commit, "branch": p.Branch}
		} else {
			body["trigger_parameters"] = object{"git": object{"checkout_sha": p.Commit, "branch": p.Branch}}
		}
		if p.ended().Error != "" {
			body["state"] = "errored"
			body["errors"] = []object{{"type": "config", "message": p.ended().Error}}
		}
		answer(w, http.StatusOK, body)
	})
	s.handle("GET /api/v2/pipeline/{id}/workflow", func(w http.ResponseWriter, r *http.Request, p *pipeline) {
		var items []object
		for attempt := 1; attempt <= p.attempts && p.ended().Error == ""; attempt++ {
			workflow := object{
				"id": fmt.Sprint(p.ID, "-", attempt), "name": p.job(), "status": "failed",
				"created_at": p.created.Add(time.Duration(attempt)), "stopped_at": nil,
			}
			if attempt == p.attempts {
				workflow["status"] = p.status("running", "running", "success", "failed", "canceled")
			}
			if p.result != nil {
				workflow["stopped_at"] = p.created.Add(time.Duration(attempt) * time.Second)
			}
			items = append(items, workflow)
		}
		circleList(s, w, r, items)
	})
	s.handle("GET /api/v2/workflow/{id}/job", func(w http.ResponseWriter, r *http.Request, p *pipeline) {
		job := object{
			"id": p.ID + "-job", "name": p.job(), "type": "build", "job_number": p.id(), "started_at": nil,
			"status": p.status("queued", "running", "success", "failed", "canceled"),
		}
		if p.started {
			job["started_at"] = p.created
		}
		if p.result != nil {
			job["stopped_at"] = p.created.Add(time.Second)
		}
		circleList(s, w, r, []object{job})
	})
	s.handle("POST /api/v2/workflow/{id}/cancel", func(w http.ResponseWriter, _ *http.Request, p *pipeline) {
		p.Canceled = true
		refuse(w, http.StatusAccepted, "Accepted.")
	})
}

func (s *Server) circleResults() {
	files := func(p *pipeline) map[string][]byte {
		all := map[string][]byte{}
		maps.Copy(all, p.ended().Artifacts)
		for name, data := range p.ended().Reports {
			all["provedby-reports/"+name] = data
		}
		return all
	}
	// A job's details are at /job/{id}. That pattern would conflict with the two below, so it has a mux of its own.
	details := http.NewServeMux()
	details.Handle("GET "+circleProject+"/job/{id}", s.about(func(w http.ResponseWriter, _ *http.Request, p *pipeline) {
		executor := object{"resource_class": cmp.Or(p.ended().RanOn, s.class)}
		answer(w, http.StatusOK, object{"name": p.job(), "web_url": s.URL + "/jobs/" + p.ID, "executor": executor})
	}))
	s.mux.Handle("GET /api/v2/project/", details)
	s.handle("GET "+circleProject+"/{id}/tests", func(w http.ResponseWriter, r *http.Request, p *pipeline) {
		circleList(s, w, r, p.ended().Tests)
	})
	s.handle("GET "+circleProject+"/{id}/artifacts", func(w http.ResponseWriter, r *http.Request, p *pipeline) {
		var items []object
		for _, name := range slices.Sorted(maps.Keys(files(p))) {
			items = append(items, object{"path": name, "node_index": 0, "url": s.URL + "/output/" + p.ID + "/" + name})
		}
		circleList(s, w, r, items)
	})
	s.handle("GET /output/{id}/{path...}", func(w http.ResponseWriter, r *http.Request, p *pipeline) {
		number := s.store(files(p)[r.PathValue("path")])
		http.Redirect(w, r, s.storage+strconv.Itoa(number), http.StatusFound)
	})
}
