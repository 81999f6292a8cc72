package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/provedby/provedby/generator"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/gittest"
	"github.com/provedby/provedby/qa"
)

// sample is a project of testdata/sources, in a folder of a git repository. Its archive
// opens with the IDs of two requirements. The first has the word KEEPS in its statement,
// and the second is on the lines that start with "2>".
type sample struct {
	*testing.T
	dir           string
	files         []txtar.File
	first, second string
}

// edit is a state of a sample's sources.
type edit struct{ isReworded, lacksSecond bool }

func TestEverySourceWorksEverywhere(t *testing.T) {
	t.Attr("requirement", "PB-SRC-055")
	gittest.Isolate(t)
	files, _ := filepath.Glob("testdata/sources/*.txtar")
	if len(files) == 0 {
		t.Fatal("there are no samples")
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			s := newSample(t, file)
			s.checkRewording()
			s.checkExports()
			s.checkWatchers()
			s.checkExtracts()
			s.checkRemoval()
		})
	}
}

// newSample commits a sample in which both requirements are verified.
func newSample(t *testing.T, file string) sample {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	s := sample{T: t, dir: filepath.Join(t.TempDir(), "app"), files: archive.Files}
	s.first, s.second, _ = strings.Cut(strings.TrimSpace(string(archive.Comment)), ", ")
	gittest.Run(t, filepath.Dir(s.dir), "init", "--quiet")
	s.write(edit{})
	const test = `<testcase file="%[1]s.test.js" name="%[2]s: the %[1]s test"/>`
	gittest.Write(t, s.dir, map[string]string{
		"first.test.js": "", "second.test.js": "",
		"../run.xml": fmt.Sprintf("<testsuite>%s%s</testsuite>",
			fmt.Sprintf(test, "first", s.first), fmt.Sprintf(test, "second", s.second)),
	})
	s.run(0, "evidence", "../run.xml")
	s.commit()
	s.run(0, "check", "--strict")
	return s
}

func (s sample) commit() { gittest.Commit(s, filepath.Dir(s.dir), nil) }

// write puts the sources in a state. A file of which nothing is left is deleted, and so is its folder.
func (s sample) write(state edit) {
	for _, file := range s.files {
		text := strings.ReplaceAll(string(file.Data), "\n2>", "\n")
		text = strings.TrimPrefix(text, "2>")
		if state.lacksSecond {
			text = regexp.MustCompile(`(?m)^2>.*\n`).ReplaceAllString(string(file.Data), "")
		}
		if state.isReworded {
			text = strings.ReplaceAll(text, "KEEPS", "LOSES")
		}
		name := filepath.Join(s.dir, file.Name)
		if old, _ := os.ReadFile(name); text == "" {
			_ = os.Remove(name) // it may be gone already
			_ = os.Remove(filepath.Dir(name))
		} else if string(old) != text {
			gittest.Write(s, s.dir, map[string]string{file.Name: text})
		}
	}
}

// run runs provedby, which must exit with a code, and returns all that it printed.
func (s sample) run(code int, args ...string) string {
	s.Helper()
	cmd := exec.CommandContext(s.Context(), "provedby", args...)
	cmd.Dir = s.dir
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		s.Fatalf("provedby %q: got %v, want the exit code %d:\n%s", args, err, code, out)
	}
	return string(out)
}

func (s sample) says(out string, wants ...string) {
	s.Helper()
	for _, want := range wants {
		if !strings.Contains(out, want) {
			s.Fatalf("got %s\nwant %q in it", out, want)
		}
	}
}

func (s sample) open() *project.Project {
	s.Helper()
	p, err := generator.Load(s.dir, project.Options{})
	if err != nil {
		s.Fatal(err)
	}
	return p
}

func (s sample) isOutside() bool { return strings.HasPrefix(s.open().Requirement(s.first).File, "../") }

func (s sample) checkRewording() {
	s.write(edit{isReworded: true})
	s.says(s.run(0, "status", s.first), s.first+": suspect")
	s.says(s.run(1, "check", "--base", "HEAD"), s.first, "text changed")
	s.says(s.run(0, "diff", "HEAD"), s.first, "suspect", "LOSES")
	if !s.isOutside() { // the plan sees only the project's files
		plan := s.run(0, "plan", "--since", "HEAD", "--json")
		s.says(plan, "the first test")
		if strings.Contains(plan, "the second test") {
			s.Errorf("the plan has the test of a row that did not change: %s", plan)
		}
	}
	s.write(edit{})
}

func (s sample) checkExports() {
	bundle := filepath.Join(s.TempDir(), "bundle.zip")
	s.run(0, "export", "bundle", "--out", bundle)
	total := len(s.open().Requirements)
	s.says(s.run(0, "verify", bundle), fmt.Sprint(total, " of ", total))
	for _, file := range s.files {
		s.says(s.run(2, "export", "csv", "--out", file.Name), "one of the project's inputs")
	}
}

// checkWatchers has the preview and the service see a requirement arrive, and then a text change.
func (s sample) checkWatchers() {
	s.write(edit{lacksSecond: true})
	site := s.startPreview()
	service, err := qa.Open(s.Context(), qa.Options{Dir: s.dir, DB: filepath.Join(s.TempDir(), "qa.db"), Follow: true})
	if err != nil {
		s.Fatal(err)
	}
	defer func() { _ = service.Close() }() // its database is thrown away
	await := func(id, verdict, text string) {
		page := ""
		for start := time.Now(); time.Since(start) < 30*time.Second; time.Sleep(20 * time.Millisecond) {
			if (views{T: s.T}).ofService(service)[id] != verdict {
				continue
			}
			page = fetch(site + service.Project().Requirement(id).Modules[0] + "/evidence.html")
			if strings.Contains(page, text) {
				return
			}
		}
		s.Fatalf("%s never became %s with the text %q; the preview has %q", id, verdict, text, page)
	}
	s.write(edit{})
	await(s.second, "verified", "It pays")
	s.write(edit{isReworded: true})
	await(s.first, "suspect", "LOSES")
	s.write(edit{})
}

// startPreview returns the address of a preview that runs until the test ends.
func (s sample) startPreview() string {
	cmd := exec.Command("provedby", "-C", s.dir, "preview", "--listen", "127.0.0.1:0")
	cmd.Env = append(os.Environ(), "TMPDIR="+s.TempDir())
	stdout, err := cmd.StdoutPipe()
	if err := cmp.Or(err, cmd.Start()); err != nil {
		s.Fatal(err)
	}
	stop := func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
	}
	s.Cleanup(stop)
	line, _ := bufio.NewReader(stdout).ReadString('\n') // then there is no address
	return regexp.MustCompile(`http://\S+`).FindString(line)
}

func fetch(url string) string {
	response, err := http.Get(url) //nolint:noctx // the preview ends with the test
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	page, _ := io.ReadAll(response.Body)
	return string(page)
}

// rows lists all that is known of each requirement.
func (s sample) rows() (rows []string) {
	p := s.open()
	for _, r := range p.Requirements {
		rows = append(rows, fmt.Sprint(r.ID, r.Modules, r.Verdict, r.Statement(), r.Columns, r.Section, r.File, r.Line))
	}
	return append(rows, p.Diagnostics.Error())
}

func (s sample) checkExtracts() {
	s.says(s.run(0, "requirements"), "written")
	want := s.rows()
	s.write(edit{isReworded: true})
	s.says(s.run(1, "requirements", "--check"), "text changed: "+s.first)
	s.deleteSources()
	if diff := gocmp.Diff(s.rows(), want); diff != "" {
		s.Errorf("(-from the extracts +from the sources)\n%s", diff)
	}
	// A base that has only extracts.
	s.commit()
	s.write(edit{})
	s.says(s.run(0, "diff", "HEAD"), "nothing changed")
	s.write(edit{isReworded: true})
	s.says(s.run(1, "check", "--base", "HEAD"), s.first)
	s.write(edit{})
	s.commit()
}

func (s sample) deleteSources() {
	for _, file := range slices.Backward(s.files[1:]) {
		if err := os.Remove(filepath.Join(s.dir, file.Name)); err != nil && !os.IsNotExist(err) {
			s.Fatal(err)
		}
	}
}

func (s sample) checkRemoval() {
	s.write(edit{lacksSecond: true})
	s.says(s.run(1, "check", "--base", "HEAD"), s.second)
	s.run(1, "requirements", "--check")
	s.commit()
	s.says(s.run(0, "accept", s.second, "--by", "Ada"), "leaves the count")
	s.run(0, "check", "--base", "HEAD^")
	s.run(0, "requirements")
	s.deleteSources()
	if s.open().Requirement(s.second) != nil {
		s.Errorf("the extracts still have %s", s.second)
	}
}
