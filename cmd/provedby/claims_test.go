package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/provedby/provedby/internal/gittest"
	"github.com/provedby/provedby/qa"
)

func TestTheServiceAndThePreviewFollowTheClaimsInSource(t *testing.T) {
	t.Attr("requirement", "PB-SRC-082")
	gittest.Isolate(t)
	s := sample{T: t, dir: t.TempDir()}
	gittest.Run(t, s.dir, "init", "--quiet")
	gittest.Commit(t, s.dir, map[string]string{
		"provedby.yaml":     "modules: [{module: app, matrix: app.md}]\ncomments: {tests: [.checks]}",
		"app.md":            "| ID | Requirement |\n|---|---|\n| R-1 | It adds. |\n| R-2 | It pays. |\n",
		".checks/test_a.py": "def test_adds(): pass\n",
		"pass.xml":          `<testsuite><testcase classname="test_a" name="test_adds"/></testsuite>`,
		"fail.xml":          `<testsuite><testcase classname="test_a" name="test_adds"><failure/></testcase></testsuite>`,
	})
	s.run(0, "evidence", "pass.xml")
	site := s.startPreview()
	opts := qa.Options{Dir: s.dir, DB: filepath.Join(t.TempDir(), "qa.db"), Follow: true}
	v := views{T: t}
	service, err := qa.Open(t.Context(), opts)
	v.ok(err)
	defer func() { _ = service.Close() }() // its database is thrown away
	await := func(id, inService, onSite string) {
		t.Helper()
		for start := time.Now(); time.Since(start) < 30*time.Second; time.Sleep(20 * time.Millisecond) {
			row := "id=" + id + " data-verdict=" + onSite
			page := strings.ReplaceAll(fetch(site+"app/evidence.html"), `"`, "")
			if v.ofService(service)[id] == inService && strings.Contains(page, row) {
				return
			}
		}
		t.Fatalf("%s never became %s and %s; the service has %v", id, inService, onSite, v.ofService(service))
	}

	gittest.Commit(t, s.dir, map[string]string{".checks/test_a.py": "def test_adds(): pass  # Covers R-1\n"})
	await("R-1", "verified", "verified")
	run, err := opts.LocalRun(t.Context(), []string{"fail.xml"})
	v.ok(err)
	_, err = service.Ingest(t.Context(), run)
	v.ok(err)
	await("R-1", "failing", "verified")

	// The run in the database follows the claim too.
	gittest.Write(t, s.dir, map[string]string{
		".checks/test_a.py": "def test_adds(): pass  # Covers R-2\ndef test_new(): pass  # Covers R-1\n",
	})
	await("R-1", "skipped", "skipped")
	await("R-2", "failing", "verified")
}
