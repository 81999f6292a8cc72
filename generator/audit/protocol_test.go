package audit_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/provedby/provedby/generator/audit"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/atomicfile"
	"github.com/provedby/provedby/internal/fixture"
)

const byHand = `
-- config.yaml --
modules: [{module: app, matrix: app.md}]
-- matrices/app.md --
| ID | Requirement | Evidence Type | Status |
|---|---|---|---|
| R-1 | =Opens. | unit, inspection | |
| R-2 | Shuts. | manual | |
| R-3 | Locks. | | |
| R-4 | Beeps. | unit | |
| R-5 | Glows. | manual | obsolete |
-- docs/protocols/first.md --
| Test | Requirements | Step | Action | Actual | Result | Tester | Date |
|---|---|---|---|---|---|---|---|
| MT-2 | R-2 | | Shut it | Shut | pass | Ann | 2026-03-01 |
| MT-3 | R-3 | 1 | Turn the key | Stuck | fail | Ann | 2026-03-01 |
| MT-3 | R-3 | 2 | Pull | Holds | pass | Ann | 2026-03-01 |
`

func TestABlankProtocolReadsBackOnceFilledIn(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-022")
	dir := fixture.Dir(t, byHand)
	file := filepath.Join(dir, "docs", "protocols", "second.xlsx")
	load := func() *project.Project {
		p, err := project.Open(dir, project.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	// The second time, the blank is among the protocols itself.
	for range 2 {
		protocol := audit.ProtocolOf(load())
		if err := errors.Join(audit.CheckBlank(file), atomicfile.Stream(file, protocol.WriteXLSX)); err != nil {
			t.Fatal(err)
		}
		if warnings := protocol.Warnings(file); protocol.Requirements != 2 || len(warnings) > 0 {
			t.Errorf("got %d requirements and %v, want 2 and no warning", protocol.Requirements, warnings)
		}
	}
	book, err := excelize.OpenFile(file)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := book.GetRows("Protocol")
	var got []string
	for _, row := range rows[1:] {
		got = append(got, strings.Join(row, "|"))
	}
	const want = "MT-R-1|R-1|R-1: =Opens.\nMT-3|R-3|R-3: Locks.|1. Turn the key\nMT-3|R-3||2. Pull"
	if strings.Join(got, "\n") != want || err != nil {
		t.Fatalf("got %q and %v, want %q", got, err, want)
	}
	serial := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC).Sub(time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)).Hours() / 24
	for _, cell := range []string{"G2", "G3", "G4"} {
		err = errors.Join(err, book.SetSheetRow("Protocol", cell, &[]any{"Pass", "Bo", serial}))
	}
	if err := errors.Join(err, book.Save(), book.Close()); err != nil {
		t.Fatal(err)
	}
	p := load()
	if r := p.Requirement("R-3"); r.Gap() || r.Traces[0].Test.Manual().Date != "2026-03-02" {
		t.Errorf("R-3 is %s, want it verified on 2026-03-02", r.Verdict)
	}
	if left := audit.ProtocolOf(p).Requirements; left != 0 || audit.CheckBlank(file) == nil {
		t.Errorf("%d still need manual proof, or the filled protocol may be overwritten", left)
	}
}
