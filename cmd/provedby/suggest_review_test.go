//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/provedby/provedby/internal/gittest"
)

// reviewOnTerminal runs `suggest --review` on a terminal, and types each answer once it is asked for.
// It returns all that the terminal showed, and the coverage document.
func reviewOnTerminal(t *testing.T, answers ...string) (shown, coverage string) {
	dir := t.TempDir()
	gittest.Write(t, dir, map[string]string{
		"provedby.yaml": "modules: [{module: app, matrix: app.md}]",
		"app.md": "| ID | Requirement |\n|---|---|\n| R-1 | An expired coupon is refused. |\n" +
			"| R-2 | Totals include tax. |\n| R-3 | It draws a logo. |\n",
		"r.xml": `<testsuite><testcase name="refuses an expired coupon"/><testcase name="checks the date of a coupon"/>` +
			`<testcase name="adds tax"/><testcase name="rounds totals"/><testcase name="shows the logo"/></testsuite>`,
	})
	cmd := exec.CommandContext(t.Context(), "provedby", "-C", dir, "suggest", "--review", "--report", "r.xml")
	cmd.Env = append(os.Environ(), "NO_COLOR=1")
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = terminal.Close() }()
	var screen strings.Builder
	in := bufio.NewReader(io.TeeReader(terminal, &screen))
	for _, answer := range answers {
		if _, err := in.ReadString('?'); err != nil {
			t.Fatalf("no question came for the answer %q:\n%s", answer, &screen)
		}
		if _, err := terminal.WriteString(answer); err != nil {
			t.Fatal(err)
		}
	}
	_, _ = io.Copy(io.Discard, in) // a terminal ends in an error
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v:\n%s", err, &screen)
	}
	written, _ := os.ReadFile(filepath.Join(dir, "docs", "app-coverage.md"))
	return screen.String(), string(written)
}

func TestReviewLinksOnlyWhatIsConfirmed(t *testing.T) {
	t.Attr("requirement", "PB-ADOPT-007")
	shown, coverage := reviewOnTerminal(t, "n\n", "\n", "what\n", "Y\n", "skip\n", "yes\n")
	const rows = "|---|---|\n| R-1 | checks the date of a coupon |\n| R-3 | shows the logo |\n"
	if !strings.HasSuffix(coverage, rows) {
		t.Errorf("the document is:\n%s\nwant the rows:\n%s", coverage, rows)
	}
	for _, want := range []string{"R-1: untested -> verified", "R-2 (2 of 3)", "words: logo", "Links added: 2"} {
		if !strings.Contains(shown, want) {
			t.Errorf("the terminal lacks %q:\n%s", want, shown)
		}
	}
}

func TestReviewKeepsItsLinksWhenStopped(t *testing.T) {
	t.Attr("requirement", "PB-ADOPT-007")
	for name, stop := range map[string]string{"quit": "q\n", "the end of input": "\x04", "an interrupt": "\x03"} {
		shown, coverage := reviewOnTerminal(t, "y\n", stop)
		const rows = "|---|---|\n| R-1 | refuses an expired coupon |\n"
		if !strings.HasSuffix(coverage, rows) || strings.Contains(shown, "R-3") {
			t.Errorf("after %s, the document is:\n%s\nand the terminal shows:\n%s", name, coverage, shown)
		}
	}
}
