package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/outline"
)

// Summary is one plain sentence on how the count moved.
func (c *Change) Summary() string {
	then := trace.Tally(c.Base.Project.Requirements)
	now := trace.Tally(c.Head.Requirements)
	count := fmt.Sprintf("%d of %d requirements verified (%s)",
		now[trace.Verified], now.Counted(), c.Head.ResultsFrom())
	if c.Empty() {
		return fmt.Sprintf("%s; nothing changed since %s.", count, c.Base.Ref)
	}
	return fmt.Sprintf("%s; %d of %d at %s.", count, then[trace.Verified], then.Counted(), c.Base.Ref)
}

func (c *Change) opening() string {
	return strings.Join(append([]string{c.Summary()}, c.Base.Caveats(c.Head)...), " ")
}

// Text is the change for a terminal.
func (c *Change) Text() string { return outline.Text(c.Sections(nil)) + c.opening() + "\n" }

// MarkdownOptions say how to write a change as Markdown.
type MarkdownOptions struct {
	// Link returns the address of the row of one of the head's requirements, or "".
	Link func(*trace.Requirement) string
	// Limit is the most bytes to write, or 0 for no limit. The summary is always written.
	Limit int
}

// Markdown is the change for a pull request or a job summary: a sentence, then
// lists under headings of level 4. No text of the project's is markup or a mention.
func (c *Change) Markdown(opts MarkdownOptions) string {
	return outline.Markdown(outline.Escape(c.opening())+"\n", c.Sections(opts.Link), opts.Limit)
}

// Sections is the change as lists, regressions first. link may be nil.
func (c *Change) Sections(link func(*trace.Requirement) string) []outline.Section {
	linkTo := func(id string) string {
		r := c.Head.Requirement(id)
		if r != nil && link != nil {
			return link(r)
		}
		return ""
	}
	sections := make([]outline.Section, len(Kinds))
	for _, r := range c.Requirements {
		item := r.item()
		item.Link = linkTo(r.ID)
		s := &sections[slices.Index(Kinds, r.Kind)]
		s.Title = r.Kind.Title()
		s.Items = append(s.Items, item)
	}
	// linked is for a section whose items are named after requirements.
	linked := func(s outline.Section) outline.Section {
		for i, item := range s.Items {
			s.Items[i].Link = linkTo(item.Name)
		}
		return s
	}
	return append(sections,
		linked(section("Waivers", c.Waivers, waiverItem)),
		linked(section("Acceptances", c.Acceptances, Entry.item)),
		section("Accepted text blocks", c.Blocks, Entry.blockItem),
		linked(section("Parents", c.Parents, Edit.item)),
		section("Matrix columns", c.Columns, Edit.item),
		linked(section("Moved to another module", c.Moves, Edit.item)),
		section("Coverage rows", c.Rows, rowItem),
		section("Registry", c.Registry, Edit.item),
		section("Tests", c.Tests, testItem),
		section("Screenshots", c.Screenshots, func(s Screenshot) outline.Item {
			return outline.Item{Name: cmp.Or(s.After, s.Before), Link: linkTo(s.ID), Text: s.Verb()}
		}))
}

func section[T any](title string, list []T, item func(T) outline.Item) outline.Section {
	s := outline.Section{Title: title, Items: make([]outline.Item, len(list))}
	for i, thing := range list {
		s.Items[i] = item(thing)
	}
	return s
}

// describe says what a pair was and is, given how to say what one side is.
func describe[T any](p Pair[T], say func(*T) string) string {
	if p.Before != nil && p.After != nil {
		return say(p.Before) + " → " + say(p.After)
	}
	return p.Verb() + ", " + say(p.Latest())
}

func (r Requirement) item() outline.Item {
	item := outline.Item{Name: r.ID, Text: string(r.Latest().Verdict)}
	if r.After == nil {
		item.Text = "was " + item.Text
	} else if r.Before != nil && r.Before.Verdict != r.After.Verdict {
		item.Text = string(r.Before.Verdict) + " → " + item.Text
	}
	if r.After != nil && r.After.Waiver != nil {
		item.Text += ", waived"
	}
	if len(r.Cause.Deepest) > 0 {
		item.Text += ", held back by " + r.Cause.String()
	}
	if r.TextChanged {
		item.Before = r.Before.Statement()
		item.After = r.After.Statement()
	} else {
		item.Text += ". " + r.Latest().Statement()
	}
	return item
}

func (e Edit) item() outline.Item {
	return outline.Item{Name: e.Key, Text: cmp.Or(e.Before, "(none)") + " → " + cmp.Or(e.After, "(none)")}
}

func testItem(p Pair[trace.Test]) outline.Item {
	t := p.Latest()
	place := t.Tier
	if t.File != "" {
		place += ", " + t.File
	}
	return outline.Item{Name: t.FullTitle(), Text: describe(p, (*trace.Test).Outcome) + " (" + place + ")"}
}

func waiverItem(p Pair[trace.Waiver]) outline.Item {
	return outline.Item{Name: p.Latest().ID, Text: describe(p, func(w *trace.Waiver) string {
		return fmt.Sprintf("until %s by %s (%s)", w.Expires.Format(time.DateOnly), w.Owner, w.Reason)
	})}
}

func rowItem(p Pair[trace.CoverageRow]) outline.Item {
	text := describe(p, func(r *trace.CoverageRow) string {
		text := r.Tier
		if r.Test != "" {
			text += " test “" + r.Test + "”"
		}
		if r.Sources != "" {
			text += " for the source rows " + r.Sources
		}
		return text
	})
	row := p.Latest()
	return outline.Item{Name: row.IDs, Text: fmt.Sprintf("%s (%s:%d)", text, row.File, row.Line)}
}

// signature says who stands behind the change of a log.
func (e Entry) signature() string {
	switch {
	case e.After == nil:
		return "its entry was deleted"
	case !e.Signed:
		return "its entry changed, and nobody accepted that"
	}
	text := "accepted by " + e.After.By
	if e.After.Date != "" {
		text += " on " + e.After.Date
	}
	if e.After.Reason != "" {
		text += " (" + e.After.Reason + ")"
	}
	return text
}

func (e Entry) item() outline.Item {
	entry := e.Latest()
	item := outline.Item{Name: entry.ID, Text: e.signature()}
	was := entry.Text
	if e.Signed && entry.Was != "" {
		was = entry.Was
	} else if e.Before != nil && e.Before.Narrow == entry.Narrow {
		was = e.Before.Text
	}
	if e.After != nil && entry.Gone {
		item.Text = "leaves the count; " + item.Text
	} else if !trace.SameText(was, entry.Text) {
		item.Before = was
		item.After = entry.Text
	}
	return item
}

func (e Entry) blockItem() outline.Item {
	return outline.Item{Name: e.Latest().ID, Text: e.signature()}
}
