package qa

import (
	"cmp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// story says who wants a behaviour, and how it goes.
type story struct {
	persona, goal, given, when, then string
}

// storyKey reduces an annotation's type or a column's name, such as then[0], to
// the part of a story that it is, or to "".
func storyKey(name string) string {
	name, _, _ = strings.Cut(name, "[")
	for _, key := range [...]string{"story-id", "persona", "goal", "given", "when", "then"} {
		if strings.EqualFold(name, key) {
			return key
		}
	}
	return ""
}

// tell adds a column or an annotation, if it is a part of a story.
func (s *story) tell(name, value string) {
	var part *string
	switch storyKey(name) {
	case "persona":
		part = &s.persona
	case "goal":
		part = &s.goal
	case "given":
		part = &s.given
	case "when":
		part = &s.when
	case "then":
		part = &s.then
	default:
		return
	}
	if *part != "" && value != "" {
		*part += " and "
	}
	*part += value
}

// fillFrom takes the parts that the story lacks from a test's annotations, if
// those are about it.
func (s *story) fillFrom(id string, annotations []trace.Annotation) {
	var told story
	var about []string
	for _, a := range annotations {
		if told.tell(a.Type, a.Value); storyKey(a.Type) == "story-id" {
			about = append(about, strings.FieldsFunc(a.Value, func(r rune) bool { return r == ',' || r == ' ' })...)
		}
	}
	if len(about) == 0 || slices.Contains(about, id) {
		*s = story{cmp.Or(s.persona, told.persona), cmp.Or(s.goal, told.goal), cmp.Or(s.given, told.given), cmp.Or(s.when, told.when), cmp.Or(s.then, told.then)}
	}
}
