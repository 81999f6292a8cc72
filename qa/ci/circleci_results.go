package ci

import (
	"context"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

type circleArtifact struct {
	Path string `json:"path"`
	URL  string `json:"url"`
}

// circleTest is a row of store_test_results. CircleCI read it from JUnit, and it
// goes back into JUnit so that it has the name that its report would give it.
type circleTest struct {
	Name      string  `json:"name" xml:"name,attr"`
	Classname string  `json:"classname" xml:"classname,attr,omitempty"`
	File      string  `json:"file" xml:"file,attr,omitempty"`
	Seconds   float64 `json:"run_time" xml:"time,attr"`
	Result    string  `json:"result" xml:"-"`
	Message   string  `json:"message" xml:"-"`
	Failure   *string `json:"-" xml:"failure"`
	Skipped   *string `json:"-" xml:"skipped"`
}

func (c *circleCI) results(ctx context.Context, p *Pipeline, into *collector) error {
	for _, job := range p.Jobs {
		if job.Number != 0 && job.RanOn != "" && job.State.Done() && job.State != Skipped {
			if err := c.jobResults(ctx, job, into); err != nil {
				return fmt.Errorf("job %s: %w", job.Name, err)
			}
		}
	}
	return nil
}

// jobResults takes the first that a job has of: reports marked for provedby,
// stored test results, and reports among its other artifacts.
func (c *circleCI) jobResults(ctx context.Context, job Job, into *collector) error {
	path := fmt.Sprintf("/project/%s/%d", c.runner.Project, job.Number)
	artifacts, err := list[circleArtifact](ctx, c, path+"/artifacts")
	if err != nil && statusOf(err) != http.StatusNotFound {
		return err
	}
	for _, a := range artifacts {
		into.link(job.Name, a.Path, a.URL)
	}
	artifacts = slices.DeleteFunc(artifacts, func(a circleArtifact) bool {
		u, err := url.Parse(a.URL)
		return err != nil || !c.trusts(u) || !mayBeReport(a.Path)
	})
	if own := slices.DeleteFunc(slices.Clone(artifacts), func(a circleArtifact) bool { return !isMarked(a.Path) }); len(own) > 0 {
		artifacts = own
	} else if tests, err := list[circleTest](ctx, c, path+"/tests"); err != nil && statusOf(err) != http.StatusNotFound {
		return err
	} else if len(tests) > 0 {
		data, err := junit(tests)
		if err != nil {
			return err
		}
		return into.read(job.Name+"/tests", data, true)
	}
	for _, a := range artifacts {
		data, err := into.download(ctx, c.client, a.URL)
		if err == nil {
			err = into.read(job.Name+"/"+a.Path, data, isMarked(a.Path))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func junit(tests []circleTest) ([]byte, error) {
	for i := range tests {
		switch t := &tests[i]; strings.ToLower(t.Result) {
		case "success":
		case "skipped":
			t.Skipped = &t.Message
		case "failure", "error":
			t.Failure = &t.Message
		default:
			t.Failure = new(fmt.Sprintf("CircleCI reports the result %q. %s", t.Result, t.Message))
		}
	}
	return xml.Marshal(struct {
		XMLName xml.Name     `xml:"testsuite"`
		Tests   []circleTest `xml:"testcase"`
	}{Tests: tests})
}
