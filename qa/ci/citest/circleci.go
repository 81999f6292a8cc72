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
	s.circleSearch()
	s.circleResults()
	s.env = map[string]string{
		"CIRCLE_TOKEN":            Token,
		"CIRCLECI_API_URL":        s.URL + "/api/v2",
		"CIRCLECI_RUNNER_API_URL": s.URL + "/api/v3",
	}
	return s
}

const circleProject = "/api/v2/project/{vcs}/{org}/{repo}"

func circleList[T any](c call, items []T) {
	cut, next := page(items, c.r.FormValue("page-token"))
	body := object{"items": cut, "next_page_token": nil}
	if next != 0 {
		body["next_page_token"] = strconv.Itoa(next)
	}
	c.ok(body)
}

func (s *Server) circleRunners() {
	s.handle("GET /api/v3/runner", func(c call) {
		var items []object
		for _, runner := range s.state.Runners {
			seen := time.Now()
			if runner.Offline {
				seen = seen.Add(-5 * time.Minute) // it stays listed for 12 hours
			}
			if c.r.FormValue("resource-class") == s.class {
				items = append(items, object{
					"resource_class": s.class, "name": runner.Name, "hostname": runner.Name,
					"ip": "192.0.2.7", "last_connected": seen, "last_used": nil,
				})
			}
		}
		c.ok(object{"items": items})
	})
	s.handle("GET /api/v3/runner/tasks", func(c call) {
		c.ok(object{"unclaimed_task_count": s.state.Unclaimed})
	})
	s.handle("GET /api/v3/runner/tasks/running", func(c call) {
		running := s.state.Running
		for _, p := range s.pipelines {
			if p.started && p.result == nil && !p.Canceled {
				running++
			}
		}
		c.ok(object{"running_runner_tasks": running})
	})
}

func (s *Server) circleTrigger(c call) {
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
	err := json.UnmarshalRead(c.r.Body, &body, json.RejectUnknownMembers(true))
	valid := err == nil && len(body.Parameters) <= 100
	for _, value := range body.Parameters {
		valid = valid && len(value) <= 512
	}
	if !valid {
		c.refuse(http.StatusBadRequest, "Invalid request")
		return
	}
	p, err := s.create(c.r, Trigger{
		Branch:       cmp.Or(body.Checkout.Branch, body.Branch),
		ConfigBranch: body.Config.Branch,
		DefinitionID: body.Definition,
		Parameters:   body.Parameters,
	})
	if err != nil {
		c.refuse(http.StatusBadRequest, err.Error())
		return
	}
	c.answer(http.StatusCreated, object{"id": p.ID, "number": p.number, "state": "created", "created_at": p.created})
}

func (s *Server) circlePipelines() {
	s.handle("POST "+circleProject+"/pipeline", s.circleTrigger)
	s.handle("POST "+circleProject+"/pipeline/run", s.circleTrigger)
	s.handle("GET /api/v2/pipeline/{id}", func(c call) {
		p := c.p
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
		c.ok(body)
	})
	s.handle("GET /api/v2/pipeline/{id}/workflow", func(c call) {
		p := c.p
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
		circleList(c, items)
	})
	s.handle("GET /api/v2/workflow/{id}/job", func(c call) {
		p := c.p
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
		circleList(c, append(slices.Clone(s.state.OtherJobs), job))
	})
	s.handle("POST /api/v2/workflow/{id}/cancel", func(c call) {
		c.p.Canceled = true
		c.refuse(http.StatusAccepted, "Accepted.")
	})
}

// circleSearch lists the pipelines. A compiled configuration holds every parameter, as an environment can.
func (s *Server) circleSearch() {
	s.handle("GET "+circleProject+"/pipeline", func(c call) {
		var items []object
		for _, p := range slices.Backward(s.pipelines) {
			if p.Branch == cmp.Or(c.r.FormValue("branch"), p.Branch) {
				trigger := object{"type": "api"}
				items = append(items, object{"id": p.ID, "number": p.number, "created_at": p.created, "trigger": trigger})
			}
		}
		circleList(c, items)
	})
	s.handle("GET /api/v2/pipeline/{id}/config", func(c call) {
		compiled := "environment:\n"
		for name, value := range c.p.Parameters {
			compiled += fmt.Sprintf("  %s: %s\n", name, value)
		}
		c.ok(object{"source": "", "compiled": compiled})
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
	// This is /job/{id}. ServeMux refuses that pattern, since it overlaps the two below.
	s.handle("GET "+circleProject+"/{job}/{id}", func(c call) {
		p := c.p
		if c.r.PathValue("job") != "job" {
			c.refuse(http.StatusNotFound, "Not Found")
			return
		}
		executor := object{"resource_class": cmp.Or(p.ended().RanOn, s.class)}
		c.ok(object{"name": p.job(), "web_url": s.URL + "/jobs/" + p.ID, "executor": executor})
	})
	s.handle("GET "+circleProject+"/{id}/tests", func(c call) { circleList(c, c.p.ended().Tests) })
	s.handle("GET "+circleProject+"/{id}/artifacts", func(c call) {
		var items []object
		for _, name := range slices.Sorted(maps.Keys(files(c.p))) {
			items = append(items, object{"path": name, "node_index": 0, "url": s.URL + "/output/" + c.p.ID + "/" + name})
		}
		circleList(c, items)
	})
	s.handle("GET /output/{id}/{path...}", func(c call) {
		number := s.store(files(c.p)[c.r.PathValue("path")])
		s.redirect(c, strconv.Itoa(number))
	})
}
