package gate

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

func (n *junitCounts) count(c junitCase) {
	n.Tests++
	if c.Failure != nil {
		n.Failures++
	} else if c.Skipped != nil {
		n.Skipped++
	}
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes one case a requirement. It passes only if the requirement is
// verified, fails where the gate does, and is otherwise skipped. Each failure
// that is no requirement's is one more case, so that the file fails with the gate.
func (r *Result) WriteJUnit(w io.Writer) error {
	file := struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []*junitSuite `xml:"testsuite"`
	}{junitCounts: junitCounts{Name: report.VerdictsName}}
	suites := map[string]*junitSuite{}
	for _, c := range r.junitCases() {
		suite := suites[c.Class]
		if suite == nil {
			suite = &junitSuite{junitCounts: junitCounts{Name: c.Class}}
			suites[c.Class] = suite
			file.Suites = append(file.Suites, suite)
		}
		suite.Cases = append(suite.Cases, c)
		suite.count(c)
		file.count(c)
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(file); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

func (r *Result) junitCases() []junitCase {
	failures := map[string][]string{}
	var cases, others []junitCase
	for _, f := range r.Failures {
		for _, id := range f.IDs {
			failures[id] = append(failures[id], f.String())
		}
		if !slices.ContainsFunc(f.IDs, func(id string) bool { return r.project.Requirement(id) != nil }) {
			c := junitCase{Class: "provedby check", Name: string(f.Rule) + ": " + f.Subject, File: f.File, Line: f.Line}
			c.Failure = &junitOutcome{string(f.Rule), f.Message}
			others = append(others, c)
		}
	}
	for _, req := range r.project.Requirements {
		c := junitCase{Class: req.Modules[0], Name: req.ID + ": " + req.Text, File: req.File, Line: req.Line}
		if failures[req.ID] != nil {
			c.Failure = &junitOutcome{string(req.Verdict), strings.Join(failures[req.ID], "\n")}
		} else if req.Verdict != trace.Verified {
			c.Skipped = &junitOutcome{string(req.Verdict), req.Remedy()}
		}
		cases = append(cases, c)
	}
	return append(cases, others...)
}
