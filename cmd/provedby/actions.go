package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/gate"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/git"
)

const (
	// summaryVariable names the file of a step's summary under GitHub Actions.
	summaryVariable = "GITHUB_STEP_SUMMARY"
	// maxJobSummary is the size past which GitHub drops that summary.
	maxJobSummary = 1 << 20
)

// annotate has GitHub Actions mark the lines on which a check failed.
func (a *app) annotate(ctx context.Context, result *gate.Result) {
	if result.Passed || os.Getenv("GITHUB_ACTIONS") != "true" {
		return
	}
	write := a.printf
	if a.json {
		write = a.notef // stdout holds the JSON, and the runner reads both streams
	}
	repo, _ := git.Open(ctx, ".") // outside git, the project is the root
	write("%s\n", strings.Join(result.Annotations(repo.Prefix), "\n"))
}

// summariseCheck adds a check's result to the step's summary, if there is one. The base may be nil.
func summariseCheck(ctx context.Context, result *gate.Result, base *change.Base, p *project.Project) (err error) {
	file := os.Getenv(summaryVariable)
	if file == "" {
		return nil
	}
	var changed *change.Change
	if base != nil {
		changed, err = change.Compare(ctx, base, p)
		if err != nil {
			return err
		}
	}
	room := maxJobSummary
	if info, err := os.Stat(file); err == nil {
		room -= int(info.Size())
	}
	room /= 2 // the other half is for the commands that follow in the same step
	if room < 4<<10 {
		return fmt.Errorf("%s is full; run check in a step of its own", file)
	}
	return appendJobSummary(result.Markdown(changed, room))
}

// appendJobSummary adds to the step's summary, if there is one.
func appendJobSummary(markdown string) error {
	file := os.Getenv(summaryVariable)
	if file == "" {
		return nil
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString("\n" + markdown)
	return errors.Join(err, f.Close())
}
