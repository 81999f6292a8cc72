package evidence

import "github.com/provedby/provedby/generator/trace"

// Shape says under which keys a set's file holds its facts. A set is written in the
// shape that it was read in, since a project's own programs may read it too. The
// zero value is provedby's own.
type Shape struct {
	// title says that a record has "title" in place of "test".
	title bool
	// passed says that a record has "passed", and passedAlone that it has no "status" beside that.
	passed, passedAlone bool
	// generated says that the set has "generated" in place of "generatedAt".
	generated bool
}

// otherShape is that of a set which has all of the other keys.
var otherShape = Shape{title: true, passed: true, passedAlone: true, generated: true}

// note takes in the keys of a record.
func (s *Shape) note(rec *record) {
	s.title = s.title || (rec.Title != "" && rec.Test == "")
	s.passed = s.passed || rec.Passed != nil
	s.passedAlone = s.passedAlone || (rec.Passed != nil && rec.Status == "")
}

func (s Shape) titleKey() string {
	if s.title {
		return "title"
	}
	return "test"
}

// needsStatus reports whether a record has "status". "passed" alone cannot tell
// a skipped or a flaky test from one that failed.
func (s Shape) needsStatus(status trace.Status) bool {
	return !s.passedAlone || (status != trace.Pass && status != trace.Fail)
}
