package audit_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/xuri/excelize/v2"

	"github.com/provedby/provedby/generator/audit"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/read/source"
	"github.com/provedby/provedby/internal/fixture"
)

// latticeOf has two requirements on each level, and both are children of both above.
func latticeOf(t *testing.T, levels int) *project.Project {
	t.Helper()
	rows := "| ID | Requirement | Parent |\n|-|-|-|\n| A-1 | =a | |\n| B-1 | b | |\n"
	for i := 2; i <= levels; i++ {
		rows += fmt.Sprintf("| A-%[1]d | a | A-%[2]d, B-%[2]d |\n| B-%[1]d | b | A-%[2]d, B-%[2]d |\n", i, i-1)
	}
	p, err := project.Load(fixture.FS(`
-- provedby.yaml --
modules: [{module: app, matrix: app.md}]
-- docs/evidence/app/evidence.json --
{"records": [{"test": "A-2 adds", "suite": "unit", "status": "pass"}]}
-- matrices/app.md --
`+rows), project.Options{})
	must(t, err)
	return p
}

// chainSheet returns a project's workbook, and the rows of its chain.
func chainSheet(t *testing.T, p *project.Project) (book []byte, rows [][]string) {
	t.Helper()
	var out bytes.Buffer
	must(t, audit.XLSX(&out, p, audit.Options{}))
	opened, err := excelize.OpenReader(bytes.NewReader(out.Bytes()))
	must(t, err)
	rows, err = opened.GetRows("Chain")
	must(t, err)
	return out.Bytes(), rows
}

func TestTheWorkbookHasTheChainAndReadsBack(t *testing.T) {
	t.Attr("requirement", "PB-GATE-046")
	book, rows := chainSheet(t, latticeOf(t, 2))
	const want = "A-1,=a,partial,A-2,a,verified,A-2 adds,pass,unit"
	if len(rows) != 5 || strings.Join(rows[1], ",") != want {
		t.Errorf("got %q, want four rows that start with %s", rows, want)
	}
	read, diags := source.Read(fstest.MapFS{"m.xlsx": {Data: book}}, "m.xlsx", registry.Reading{})
	if len(diags) > 0 || len(read) != 4 || !strings.Contains(read[2].ParentIDs, "A-1, B-1") {
		t.Errorf("the workbook reads back as %v: %v", read, diags)
	}
}

func TestAChainOverItsLimitIsRefused(t *testing.T) {
	t.Attr("requirement", "PB-GATE-046")
	p := latticeOf(t, 30)
	const want = "over the limit"
	if err := audit.ChainCSV(io.Discard, p); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
	if _, rows := chainSheet(t, p); len(rows) != 2 || !strings.Contains(rows[1][0], want) {
		t.Errorf("the sheet holds %q, want %s", rows, want)
	}
}
