package ci

import (
	"context"
	"encoding/xml"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/provedby/provedby/internal/github/rest"
)

type circleArtifact struct {
	Path string `json:"path"`
	URL  string `json:"url"`
}

// circleTest is a row of store_test_results. CircleCI read it from JUnit. It is
// written as JUnit again, so that it gets the title that its report would give it.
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

// jobResults reads a job's reports that are marked for provedby. Without those it
// reads its stored test results, and without those any report among its artifacts.
func (c *circleCI) jobResults(ctx context.Context, job Job, into *collector) error {
	path := fmt.Sprintf("/project/%s/%d", c.runner.Project, job.Number)
	artifacts, err := list[circleArtifact](ctx, c, path+"/artifacts")
	if err != nil && !rest.IsNotFound(err) {
		return err
	}
	for _, a := range artifacts {
		into.link(job.Name, a.Path, a.URL)
	}
	artifacts = slices.DeleteFunc(artifacts, func(a circleArtifact) bool {
		u, err := url.Parse(a.URL)
		return err != nil || !c.trusts(u) || !mayBeReport(a.Path)
	})
	marked := slices.DeleteFunc(slices.Clone(artifacts), func(a circleArtifact) bool { return !isMarked(a.Path) })
	if len(marked) > 0 {
		return c.readArtifacts(ctx, job, marked, into)
	}
	tests, err := list[circleTest](ctx, c, path+"/tests")
	if err != nil && !rest.IsNotFound(err) {
		return err
	}
	if len(tests) == 0 {
		return c.readArtifacts(ctx, job, artifacts, into)
	}
	data, err := junit(tests)
	if err != nil {
		return err
	}
	return into.read(job.Name+"/tests", data, true)
}

func (c *circleCI) readArtifacts(ctx context.Context, job Job, artifacts []circleArtifact, into *collector) error {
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
		t := &tests[i]
		switch strings.ToLower(t.Result) {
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
