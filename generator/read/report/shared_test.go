package report

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/provedby/provedby/generator/trace"
)

func shared(t *testing.T, name string) string {
	t.Helper()
	dir := filepath.Join("..", "..", "..", "..", "shared")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("../shared is absent")
	}
	return filepath.Join(dir, name)
}

func readShared(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(shared(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestSharedManifest(t *testing.T) {
	checkManifest(t, "reports/")
	checkManifest(t, "reports/more/")
}

func checkManifest(t *testing.T, folder string) {
	for _, line := range strings.Split(strings.TrimSpace(string(readShared(t, folder+"manifest.tsv"))), "\n")[1:] {
		row := strings.Split(line, "\t")
		name, format, expect := row[0], row[1], row[2]
		data := readShared(t, folder+name)
		r, err := Read(name, bytes.NewReader(data))
		if err != nil || expect == "reject" {
			if err == nil || expect != "reject" {
				t.Errorf("%s: got error %v, want %s", name, err, expect)
			}
			continue
		}
		if r.Format != format || (len(r.Errors) > 0) != (expect == "broken-run") {
			t.Errorf(
				"%s: got %s with errors %v, want %s, %s",
				name,
				r.Format,
				r.Errors,
				format,
				expect,
			)
		}
		counts := map[trace.Status]int{}
		for _, test := range r.Tests {
			counts[test.Status]++
		}
		for i, status := range []trace.Status{trace.Pass, trace.Fail, trace.Skip, trace.Flaky} {
			if want := row[3+i]; want != "?" && want != strconv.Itoa(counts[status]) {
				t.Errorf("%s: got %d of %s, want %s", name, counts[status], status, want)
			}
		}
	}
}

func TestSharedCatalogsHaveTheTitlesOfARun(t *testing.T) {
	for _, runner := range []string{"vitest", "playwright"} {
		listed, err := ReadCatalog(
			runner,
			bytes.NewReader(readShared(t, "projects/storefront/reports/"+runner+"-list.json")),
		)
		if err != nil {
			t.Fatal(err)
		}
		ran, err := Read(
			runner,
			bytes.NewReader(readShared(t, "projects/storefront/reports/"+runner+".json")),
		)
		if err != nil {
			t.Fatal(err)
		}
		titles := map[string]bool{}
		for _, test := range ran.Tests {
			titles[test.File+" "+test.FullTitle()] = true
		}
		for _, test := range listed.Tests {
			if !titles[test.File+" "+test.FullTitle()] || test.Status != "" {
				t.Errorf("%s lists %+v, which the run lacks", runner, test)
			}
		}
		if len(listed.Tests) != len(ran.Tests) {
			t.Errorf("%s: got %d listed tests, want %d", runner, len(listed.Tests), len(ran.Tests))
		}
	}
}

func TestSharedPathsBecomeRelative(t *testing.T) {
	dir := shared(t, "projects/safety.viz")
	reports, err := Load(dir, []string{"reports/vitest.json", "reports/playwright.json"})
	if err != nil {
		t.Fatal(err)
	}
	Locate(os.DirFS(dir), "/somewhere/else", nil, reports...)
	for i, want := range []string{"tests/unit/", "tests/e2e/"} {
		for _, test := range reports[i].Tests {
			if !strings.HasPrefix(test.File, want) {
				t.Fatalf("got the file %s, want one under %s", test.File, want)
			}
		}
	}
}
