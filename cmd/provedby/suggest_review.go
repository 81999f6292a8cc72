package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/store"
	"github.com/provedby/provedby/generator/suggest"
	"github.com/provedby/provedby/generator/trace"
)

var errNoTerminal = errors.New(
	"--review asks questions, and needs a terminal; in a script, use `suggest --json` and `link`")

// canAsk reports whether a person can see a question and type an answer.
func (a *app) canAsk() bool {
	out, isFile := a.stdout.(*os.File)
	return isFile && term.IsTerminal(int(out.Fd())) && term.IsTerminal(int(os.Stdin.Fd()))
}

// The answers to a suggestion. Any start of one stands for it.
const (
	answerYes  = "yes"
	answerNo   = "no"
	answerSkip = "skip"
	answerQuit = "quit"
)

// reviewer asks a person about suggestions.
type reviewer struct {
	*app
	out   printer
	opts  project.Options
	typed <-chan string
	// linked counts the links so far. Each is written at once, so that stopping loses none.
	linked int
}

func (a *app) review(ctx context.Context, opts project.Options, found []suggestion) error {
	found = slices.DeleteFunc(found, func(s suggestion) bool { return len(s.Tests) == 0 })
	r := &reviewer{app: a, out: a.newPrinter(), opts: opts, typed: typedLines(ctx)}
	if len(found) == 0 {
		r.out.write("There is nothing to review: no requirement that lacks a test has a likely one.\n")
		return r.out.Flush()
	}
	r.out.write("Say yes only if the test would fail without the requirement.\n",
		"no shows the next test, skip goes to the next requirement, and quit keeps your links.\n")
	for i, s := range found {
		r.out.write("\n")
		r.out.linef("%s (%d of %d)", s.ID, i+1, len(found))
		r.out.write(indented("  ", s.requirement.Statement()), "\n")
		if !r.askAbout(ctx, s) {
			break
		}
	}
	r.out.linef("")
	r.out.linef("Links added: %d", r.linked)
	return r.out.Flush()
}

// typedLines sends each line of standard input, and closes at its end.
func typedLines(ctx context.Context) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for in := bufio.NewScanner(os.Stdin); in.Scan(); {
			select {
			case lines <- in.Text():
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines
}

// askAbout goes through a requirement's candidates until it needs no more. It reports whether to go on to the next.
func (r *reviewer) askAbout(ctx context.Context, s suggestion) bool {
	for _, c := range s.Tests {
		r.out.write("\n")
		r.printCandidates(r.out, []suggest.Candidate{c})
		switch r.ask(ctx) {
		case answerQuit:
			return false
		case answerSkip:
			return true
		case answerYes:
			if r.link(ctx, s.ID, c) == trace.Verified && s.requirement.Verdict != trace.Verified {
				return true
			}
		}
	}
	return true
}

// ask returns one of the answers. The end of the input and an interrupt mean quit.
func (r *reviewer) ask(ctx context.Context) string {
	for {
		r.out.write("Link it? [y]es, [n]o, [s]kip, [q]uit: ")
		if r.out.Flush() != nil {
			return answerQuit // the last Flush reports it again
		}
		select {
		case <-ctx.Done():
			return answerQuit
		case line, open := <-r.typed:
			if !open {
				return answerQuit
			}
			line = strings.ToLower(strings.TrimSpace(line))
			for _, answer := range []string{answerYes, answerNo, answerSkip, answerQuit} {
				if line != "" && strings.HasPrefix(answer, line) {
					return answer
				}
			}
		}
	}
}

// link links a candidate and returns the verdict that follows. A refusal is shown, and ends nothing.
func (r *reviewer) link(ctx context.Context, id string, c suggest.Candidate) trace.Verdict {
	linked, err := store.Link(ctx, ".", r.opts, store.LinkRequest{ID: id, Test: c.Argument(), Tier: c.Tier})
	if err != nil {
		r.out.write(printable(fmt.Sprintf("Not linked: %v\n", err)))
		return ""
	}
	if len(linked.Rows) > 0 {
		r.linked++
	}
	r.printLinked(r.out, linked)
	return linked.Verdict
}
