package main

// Each code block of the guide and of the README is an example, and its first
// line says what the test does with it:
//
//	```console                Runs each "$ " line, and compares what it prints.
//	```sh                     Runs the block, which must succeed.
//	```csv {file="a.csv"}     Writes the block to the file. Any language will do.
//	```diff {file="a.go"}     Replaces the "-" lines of the file by the "+" lines.
//	```mcp {keys="id title"}  Calls the tool of the "> " line, and compares these keys of its answer.
//	```sh {skip="why"}        Does nothing, for the reason that it gives.
//
// To add an example, write its commands with no output, and run `go test ./cmd/provedby -run Guide -update`.
// With {picture="a.png" page="_site/index.html"}, -pictures takes static/images/a.png of that page after the block.

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/internal/fixture"
)

var (
	fencedBlock    = regexp.MustCompile("(?ms)^( *)```(\\w*)([^\n]*)\n(.*?)^ *```$")
	blockAttribute = regexp.MustCompile(`(\w+)="([^"]*)"`)
	// differsByRun matches the hashes, the run IDs and the days of signing in an output.
	differsByRun = regexp.MustCompile(`\br?[0-9a-f]{12,64}\b|\bon \d{4}-\d\d-\d\d`)
)

// example is a code block of a page.
type example struct {
	place      string
	language   string
	attributes map[string]string
	text       string
}

// follow runs the examples of a page in order. Under -update it rewrites those whose output is stale.
func (w *workspace) follow(t *testing.T, name string) {
	page := readPage(t, name)
	updated := fencedBlock.ReplaceAllStringFunc(page, func(block string) string {
		e := parseExample(t, name, block)
		got := w.run(t, e)
		if *updatePictures && e.attributes["picture"] != "" {
			w.photograph(t, e.attributes["page"], e.attributes["picture"])
		}
		if differsByRun.ReplaceAllString(got, "#") == differsByRun.ReplaceAllString(e.text, "#") {
			return block
		}
		opening, _, _ := strings.Cut(block, "\n")
		return opening + "\n" + got + "```"
	})
	comparePage(t, name, updated)
}

func parseExample(t *testing.T, name, block string) example {
	parts := fencedBlock.FindStringSubmatch(block)
	e := example{language: parts[2], attributes: map[string]string{}, text: parts[4]}
	firstLine, _, _ := strings.Cut(e.text, "\n")
	e.place = fmt.Sprintf("%s, in the block that starts with %q", name, firstLine)
	if parts[1] != "" {
		t.Fatalf("%s: start the block at the margin", e.place)
	}
	for _, attribute := range blockAttribute.FindAllStringSubmatch(parts[3], -1) {
		e.attributes[attribute[1]] = attribute[2]
	}
	return e
}

// run does what an example says, and returns the text that its block should have.
func (w *workspace) run(t *testing.T, e example) string {
	t.Log(e.place)
	file := e.attributes["file"]
	switch {
	case e.attributes["skip"] != "":
	case e.language == "console":
		return w.transcript(t, e.text)
	case e.language == "mcp":
		return w.callTool(t, e.text, strings.Fields(e.attributes["keys"]))
	case e.language == "diff" && file != "":
		w.patch(t, file, e.text)
	case file != "":
		w.write(t, file, e.text)
	case e.language == "sh":
		w.script(t, e.text)
	default:
		t.Fatalf("%s: nothing checks this block; see guide_blocks_test.go", e.place)
	}
	return e.text
}

func readPage(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(fixture.Repo(name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// comparePage fails if a page of the repository is not as wanted. Under -update it writes the page.
func comparePage(t *testing.T, name, want string) {
	t.Helper()
	if *updateScripts {
		if err := os.WriteFile(fixture.Repo(name), []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	if diff := cmp.Diff(readPage(t, name), want); diff != "" {
		const remedy = "go test ./cmd/provedby -run 'Guide|Readme|Reference' -update"
		t.Errorf("%s is stale; run `%s` (-page +product):\n%s", name, remedy, diff)
	}
}
