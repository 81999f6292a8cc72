package main

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/gittest"
)

// generatedProject returns the files of a project of two modules that share a
// matrix. Its unit results are in junit.xml as well as stored, with other statuses.
func generatedProject(random *rand.Rand) map[string]string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	matrix := "| ID | Requirement | Evidence Type | Status |\n|---|---|---|---|\n"
	waivers := "| ID | Reason | Owner | Expires |\n|---|---|---|---|\n"
	coverage, junit := "| Requirement ID | Test |\n|---|---|\n", `<testsuite name="all"><testcase name="helps"/>`
	records := map[string][]string{}
	var entries []string
	for i := range 10 + random.IntN(30) {
		id, module := fmt.Sprint(pick("AA-", "BB-", "CC-"), i), pick("one", "two")
		matrix += fmt.Sprintf("| %s | %s | %s | %s |\n", id, pick("It adds.", "=1+1", "<b>é</b>, \"so\""),
			pick("", "", "unit", "browser"), pick("", "", "", "", "retired"))
		for n := range random.IntN(3) {
			title := fmt.Sprintf("%s: case %d", id, n)
			if random.IntN(5) == 0 {
				title = fmt.Sprintf("unnamed %d, case %d", i, n)
				coverage += "| " + id + " | " + title + " |\n"
			}
			records[module] = append(records[module], fmt.Sprintf(`{"test": %q, "suite": %q, "status": %q}`,
				title, pick("unit", "browser"), pick("pass", "pass", "pass", "pass", "fail", "skip", "flaky")))
			junit += fmt.Sprintf(`<testcase name=%q>%s</testcase>`, title, pick("", "", "", "<failure/>", "<skipped/>"))
		}
		switch random.IntN(8) {
		case 0:
			entries = append(entries, fmt.Sprintf(`{"id": %q, "text": "Earlier."}`, id))
		case 1:
			waivers += "| " + id + " | Known | Ada | 2999-01-31 |\n"
		}
	}
	files := map[string]string{
		"provedby.yaml": "modules: [{module: one, matrix: all.md, prefixes: [AA]}, " +
			"{module: two, matrix: all.md, prefixes: [BB]}]",
		"matrices/all.md":      matrix,
		"docs/waivers.md":      waivers,
		"docs/one-coverage.md": coverage,
		"junit.xml":            junit + "</testsuite>",
		"docs/accepted.json":   `{"version": 1, "requirements": [` + strings.Join(entries, ",") + `]}`,
	}
	for module, list := range records {
		files["docs/evidence/"+module+"/evidence.json"] = `{"records": [` + strings.Join(list, ",") + `]}`
	}
	return files
}

// views runs commands on the project in the working folder, and reads the verdicts from what they write.
type views struct {
	*testing.T
	flags []string
}

func (v views) ok(err error) {
	v.Helper()
	if err != nil {
		v.Fatal(err)
	}
}

func (v views) run(args ...string) []byte {
	v.Helper()
	var stdout, stderr bytes.Buffer
	root := newRoot(&app{stdout: &stdout, stderr: &stderr})
	root.SetArgs(slices.Concat(args, v.flags))
	if err := root.ExecuteContext(v.Context()); err != nil && args[0] != "check" {
		v.Fatalf("%v: %v\n%s", args, err, &stderr)
	}
	return stdout.Bytes()
}

func (v views) ofJSON(data []byte) map[string]string {
	var out struct {
		Requirements []struct{ ID, Verdict string }
	}
	v.ok(json.Unmarshal(data, &out))
	verdicts := map[string]string{}
	for _, r := range out.Requirements {
		verdicts[r.ID] = r.Verdict
	}
	return verdicts
}

func (v views) ofRows(rows [][]string, err error) map[string]string {
	v.ok(err)
	verdicts := map[string]string{}
	for _, row := range rows[1:] {
		verdicts[row[0]] = row[slices.Index(rows[0], "Verdict")]
	}
	return verdicts
}

func (v views) ofCSV(data []byte, err error) map[string]string {
	v.ok(err)
	return v.ofRows(csv.NewReader(bytes.NewReader(data)).ReadAll())
}

func (v views) ofSite(fsys fs.FS, dir string) map[string]string {
	verdicts := map[string]string{}
	for _, module := range []string{"one", "two"} {
		page, err := fs.ReadFile(fsys, dir+"/"+module+"/evidence.html")
		v.ok(err)
		doc, err := goquery.NewDocumentFromReader(bytes.NewReader(page))
		v.ok(err)
		for _, row := range doc.Find("[id][data-verdict]").EachIter() {
			if id, verdict := row.AttrOr("id", ""), row.AttrOr("data-verdict", ""); verdicts[id] != verdict {
				verdicts[id] += verdict // two pages that disagree give no verdict at all
			}
		}
	}
	return verdicts
}

// ofCheck also holds that --strict fails just the gaps that are not waived.
func (v views) ofCheck() map[string]string {
	v.run("check", "--strict", "--junit", "gate.xml")
	type outcome struct {
		Message string `xml:"message,attr"`
	}
	var file struct {
		Cases []struct {
			Class   string   `xml:"classname,attr"`
			Name    string   `xml:"name,attr"`
			Failure *outcome `xml:"failure"`
			Skipped *outcome `xml:"skipped"`
		} `xml:"testsuite>testcase"`
	}
	v.ok(xml.Unmarshal([]byte(textOfFile(v.T, "gate.xml")), &file))
	verdicts, waivers := map[string]string{}, textOfFile(v.T, "docs/waivers.md")
	for _, c := range file.Cases {
		id, _, _ := strings.Cut(c.Name, ":")
		waived := strings.Contains(waivers, " "+id+" ")
		switch {
		case c.Class == "provedby check":
		case c.Failure != nil && !waived:
			verdicts[id] = c.Failure.Message
		case c.Skipped != nil && (waived || c.Skipped.Message == string(trace.Retired)):
			verdicts[id] = c.Skipped.Message
		case c.Failure == nil && c.Skipped == nil:
			verdicts[id] = string(trace.Verified)
		}
	}
	return verdicts
}

func TestEveryViewAgreesOnEachVerdict(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-006")
	t.Setenv("GITHUB_STEP_SUMMARY", "")
	seen := map[string]bool{}
	for seed := range uint64(12) {
		dir := t.TempDir()
		gittest.Write(t, dir, generatedProject(rand.New(rand.NewPCG(seed, 7))))
		t.Chdir(dir)
		v := views{T: t}
		if seed%2 == 1 {
			v.flags = []string{"--report", "junit.xml"}
		}
		v.run("build")
		v.run("export", "bundle", "--out", "bundle.zip")
		bundle, err := zip.OpenReader("bundle.zip")
		v.ok(err)
		book, err := excelize.OpenReader(bytes.NewReader(v.run("export", "xlsx", "--out", "-")))
		v.ok(err)
		want := v.ofJSON(v.run("status", "--json"))
		for view, got := range map[string]map[string]string{
			"check":             v.ofCheck(),
			"the site":          v.ofSite(os.DirFS("."), "_site"),
			"the CSV":           v.ofCSV(v.run("export", "csv", "--out", "-"), nil),
			"the workbook":      v.ofRows(book.GetRows("Requirements")),
			"the JSON":          v.ofJSON(v.run("export", "json", "--out", "-")),
			"the bundle's site": v.ofSite(bundle, "site"),
			"the bundle's CSV":  v.ofCSV(fs.ReadFile(bundle, "requirements.csv")),
		} {
			if diff := cmp.Diff(got, want); diff != "" {
				t.Errorf("with the seed %d, %s (-) differs from status (+):\n%s", seed, view, diff)
			}
		}
		v.ok(bundle.Close())
		for _, verdict := range want {
			seen[verdict] = true
		}
	}
	if len(seen) != len(trace.Verdicts) {
		t.Errorf("the projects have only the verdicts %v", seen)
	}
}
