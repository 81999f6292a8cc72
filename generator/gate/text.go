package gate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/outline"
)

// String writes the finding as compilers do.
func (f Finding) String() string {
	place := f.File
	if f.Line > 0 {
		place += ":" + strconv.Itoa(f.Line)
	}
	if place != "" {
		place += ": "
	}
	return place + string(f.Rule) + ": " + f.Subject + ": " + f.Message
}

// Summary is the decision in one plain line.
func (r *Result) Summary() string {
	decision := "Passed"
	if len(r.Failures) == 1 {
		decision = "Failed: 1 thing to do"
	} else if len(r.Failures) > 1 {
		decision = fmt.Sprintf("Failed: %d things to do", len(r.Failures))
	}
	if len(r.Waived) > 0 {
		decision += fmt.Sprintf(", with %d waived", len(r.Waived))
	}
	return fmt.Sprintf("%s. %d of %d requirements verified (%s).",
		decision, r.Totals[trace.Verified], r.Totals.Counted(), r.Results)
}

// String writes the step as a line of a checklist.
func (s Step) String() string {
	box := "[ ] "
	if s.Done {
		box = "[x] "
	}
	return box + s.Name + ": " + s.Detail
}

// Markdown is the decision for a job summary, in at most limit bytes. What
// changed follows it, if changed is not nil.
func (r *Result) Markdown(changed *change.Change, limit int) string {
	item := func(f Finding) outline.Item { return outline.Item{Name: f.Subject, Text: f.Message} }
	byRule := map[Rule][]outline.Item{}
	for _, f := range r.Failures {
		byRule[f.Rule] = append(byRule[f.Rule], item(f))
	}
	var sections []outline.Section
	for _, rule := range rules {
		sections = append(sections, outline.Section{Title: rule.title, Items: byRule[rule.Rule]})
	}
	done := outline.Section{Title: "Definition of done"}
	waived := outline.Section{Title: "Waived"}
	for _, list := range r.Done {
		for _, step := range list.Steps {
			done.Items = append(done.Items, outline.Item{Name: list.Module, Text: step.String()})
		}
	}
	for _, f := range r.Waived {
		waived.Items = append(waived.Items, item(f))
	}
	sections = append(sections, done, waived)
	sentences := append([]string{r.Summary()}, r.Caveats...)
	head := "### provedby check\n\n" + outline.Escape(strings.Join(sentences, " ")) + "\n"
	if changed == nil {
		return outline.Markdown(head, sections, limit)
	}
	text := outline.Markdown(head, sections, limit/2) + "\n### What changed\n\n"
	return text + changed.Markdown(change.MarkdownOptions{Limit: max(1, limit-len(text))})
}
