package main

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/provedby/provedby/internal/fixture"
)

func TestTheReadmeExample(t *testing.T) {
	t.Attr("requirement", "PB-SITE-022")
	readme, err := os.ReadFile(fixture.Repo("README.md"))
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile("(?s)## A site in five minutes.*?```sh\n(.*?)```\n\n```text\n(.*?)```").FindSubmatch(readme)
	if example == nil {
		t.Fatal("the README has no example with its output")
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", string(example[1]))
	cmd.Dir = t.TempDir()
	if got, err := cmd.CombinedOutput(); err != nil || string(got) != string(example[2]) {
		t.Errorf("got %v:\n%s\nwant:\n%s", err, got, example[2])
	}
}
