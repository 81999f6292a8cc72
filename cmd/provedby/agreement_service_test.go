package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/gittest"
	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/reply"
)

// generatedReport returns a report of some of the stored tests and some new ones.
// They have namesakes, files that exist and that do not, claims, and failures outside any test.
func generatedReport(random *rand.Rand, stored []*trace.Test, tier string) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	titles := []string{"helps", "helps", "AA-1: is new", "BB-2: is new", "CC-3: case 9"}
	for _, t := range stored {
		if t.Tier == tier {
			titles = append(titles, t.Title)
		}
	}
	lacking := random.IntN(3)
	var cases strings.Builder
	for i, title := range titles {
		if i > 0 && random.IntN(6) < lacking {
			continue
		}
		usual := []string{"", "a.test.js", "b.test.js", "gone.test.js"}[len(title)%4]
		file := cmp.Or(pick("", "", "", "", "", "", "", "", "", "a.test.js"), usual)
		outcome := pick("", "", "", "", "", "", "<failure/>", "<skipped/>", "<flakyFailure/>")
		claim := pick("", "", "", `<properties><property name="requirement" value="AA-4"/></properties>`)
		fmt.Fprintf(&cases, `<testcase file=%q name=%q>%s%s</testcase>`, file, title, claim, outcome)
	}
	if random.IntN(5) == 0 {
		fmt.Fprintf(&cases, `<testcase classname="Cart" file=%q name="initializationError"><error/></testcase>`,
			pick("", "a.test.js"))
	}
	return "<testsuite>" + cases.String() + "</testsuite>"
}

func (v views) ofService(s *qa.Service) map[string]string {
	list, err := s.ListBehaviours(v.Context(), qa.BehaviourQuery{Page: reply.Page{Limit: reply.MaxLimit}})
	v.ok(err)
	verdicts := map[string]string{}
	for _, b := range list.Items {
		verdicts[b.ID] = string(b.Verdict)
	}
	return verdicts
}

// The first run is held against the command. It takes only one, so the later runs
// are held against what it does with that one: NewRun, Lay and WithTests.
func TestTheServiceAgreesWithStatus(t *testing.T) {
	t.Attr("requirement", "PB-QA-032")
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 11))
		files := generatedProject(random)
		files["provedby.yaml"] += "\nsuites: [{id: unit, tier: unit}, {id: browser, tier: browser}]"
		files["a.test.js"] = ""
		files["b.test.js"] = ""
		dir := t.TempDir()
		gittest.Write(t, dir, files)
		t.Chdir(dir)
		v := views{T: t}
		opts := qa.Options{Dir: dir, DB: filepath.Join(t.TempDir(), "qa.db")}
		service, err := qa.Open(t.Context(), opts)
		v.ok(err)
		p := service.Project()
		results := trace.NewResults(p.Declared, p.Stored)
		var want map[string]string
		agree := func(when string, s *qa.Service) {
			if diff := gocmp.Diff(v.ofService(s), want); diff != "" {
				t.Fatalf("with the seed %d, %s, the service (-) differs from status (+):\n%s", seed, when, diff)
			}
		}
		for n := range 1 + random.IntN(8) {
			tier, partial := []string{"unit", "unit", "browser"}[random.IntN(3)], random.IntN(2) == 0
			text := generatedReport(random, p.Stored, tier)
			gittest.Write(t, dir, map[string]string{"run.xml": text})
			req := qa.IngestRequest{Reports: []qa.ReportFile{{Tier: tier, Content: text}}}
			if !partial {
				req.SuiteIDs = []string{tier}
			}
			_, err = service.Ingest(t.Context(), req)
			v.ok(err)
			want = v.ofLaying(p, results, tier+"=run.xml", partial)
			if n == 0 {
				want = v.ofJSON(v.run("status", "--json", "--report", tier+"=run.xml", fmt.Sprint("--partial=", partial)))
			}
			agree(fmt.Sprint("after run ", n), service)
		}
		restarted, err := qa.Open(t.Context(), opts)
		v.ok(err)
		agree("after a restart", restarted)
		v.ok(cmp.Or(service.Close(), restarted.Close()))
	}
}

func (v views) ofLaying(p *project.Project, results *trace.Results, arg string, partial bool) map[string]string {
	reports, err := report.Load(".", []string{arg})
	v.ok(err)
	results.Lay(p.NewRun(reports, partial))
	verdicts := map[string]string{}
	for _, r := range p.WithTests(results.Tests()).Requirements {
		verdicts[r.ID] = string(r.Verdict)
	}
	return verdicts
}
