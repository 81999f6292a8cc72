package runner

import (
	"path/filepath"
	"testing"

	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/internal/fixture"
)

const filteredRun = `
-- vitest.json --
{"numTotalTests": 3, "success": true, "testResults": [{"name": "a.test.js", "status": "passed", "assertionResults": [
	{"fullName": "cart adds", "title": "adds", "status": "passed"},
	{"fullName": "cart waits", "title": "waits", "status": "skipped"},
	{"fullName": "cart is free", "title": "is free", "status": "skipped"}]}]}
`

func TestUnselectedTestsLeaveTheReport(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-012")
	dir := fixture.Dir(t, filteredRun)
	titles := []string{"cart > adds", "cart waits"}
	if err := Vitest.DropUnselected(filepath.Join(dir, "vitest.json"), titles); err != nil {
		t.Fatal(err)
	}
	reports, err := report.Load(dir, []string{"vitest.json"})
	if err != nil {
		t.Fatal(err)
	}
	if tests := reports[0].Tests; len(tests) != 2 || tests[1].Title != "cart waits" || tests[1].File != "a.test.js" {
		t.Errorf("got %+v, want the two selected tests", tests)
	}
}
