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
	if n.Tests++; c.Failure != nil {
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
	add := func(c junitCase) {
		suite := suites[c.Class]
		if suite == nil {
			suite = &junitSuite{junitCounts: junitCounts{Name: c.Class}}
			suites[c.Class], file.Suites = suite, append(file.Suites, suite)
		}
		suite.Cases = append(suite.Cases, c)
		suite.count(c)
		file.count(c)
	}
	held := map[string][]string{}
	var others []Finding
	for _, f := range r.Failures {
		for _, id := range f.IDs {
			held[id] = append(held[id], f.String())
		}
		if !slices.ContainsFunc(f.IDs, func(id string) bool { return r.project.Requirement(id) != nil }) {
			others = append(others, f)
		}
	}
	for _, req := range r.project.Requirements {
		c := junitCase{Class: req.Modules[0], Name: req.ID + ": " + req.Text, File: req.File, Line: req.Line}
		if failures := held[req.ID]; failures != nil {
			c.Failure = &junitOutcome{string(req.Verdict), strings.Join(failures, "\n")}
		} else if req.Verdict != trace.Verified {
			c.Skipped = &junitOutcome{string(req.Verdict), req.Remedy()}
		}
		add(c)
	}
	for _, f := range others {
		add(junitCase{Class: "provedby check", Name: string(f.Rule) + ": " + f.Subject, File: f.File, Line: f.Line, Failure: &junitOutcome{string(f.Rule), f.Message}})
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
