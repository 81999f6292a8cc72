package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// Story says who wants a behaviour, and how it goes.
type Story struct {
	Persona, Goal, Given, When, Then string
}

// storyID is the annotation that says which behaviours a test's story is about.
const storyID = "story-id"

// TellsStory reports whether an annotation is a part of a story.
func TellsStory(name string) bool {
	return new(Story).part(name) != nil || strings.EqualFold(name, storyID)
}

// part returns the part that a column or an annotation, such as then[0], tells, or nil.
func (s *Story) part(name string) *string {
	name, _, _ = strings.Cut(name, "[")
	if step := slices.Index(trace.Steps, trace.Column{Name: name}.Step()); step >= 0 {
		return [...]*string{&s.Given, &s.When, &s.Then}[step]
	}
	switch {
	case strings.EqualFold(name, "persona"):
		return &s.Persona
	case strings.EqualFold(name, "goal"):
		return &s.Goal
	default:
		return nil
	}
}

// tell adds a column or an annotation, if it is a part of a story.
func (s *Story) tell(name, value string) {
	part := s.part(name)
	if part == nil || value == "" {
		return
	}
	if *part != "" {
		*part += " and "
	}
	*part += value
}

// fillFrom takes the parts that the story lacks from a test's annotations, if
// those are about it.
func (s *Story) fillFrom(id string, annotations []trace.Annotation) {
	if len(annotations) == 0 {
		return
	}
	var told Story
	about := ""
	for _, a := range annotations {
		told.tell(a.Type, a.Value)
		if strings.EqualFold(a.Type, storyID) {
			about += " " + strings.Join(strings.Fields(strings.ReplaceAll(a.Value, ",", " ")), " ")
		}
	}
	if strings.TrimSpace(about) == "" || strings.Contains(about+" ", " "+id+" ") {
		s.Persona = cmp.Or(s.Persona, told.Persona)
		s.Goal = cmp.Or(s.Goal, told.Goal)
		s.Given = cmp.Or(s.Given, told.Given)
		s.When = cmp.Or(s.When, told.When)
		s.Then = cmp.Or(s.Then, told.Then)
	}
}
