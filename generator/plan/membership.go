package plan

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
)

// Membership says which tags a test has, and which suites select it. It
// remembers each file, and is not safe for concurrent use.
type Membership struct {
	registry *registry.Registry
	tags     []string
	files    map[string]fileMembership
}

type fileMembership struct {
	tags   []string
	suites []bool // for each suite, whether one of its globs matches the file
}

// NewMembership reads the suites and the `tags:` rules of a registry.
func NewMembership(r *registry.Registry) *Membership {
	return &Membership{r, slices.Sorted(maps.Keys(r.Tags)), map[string]fileMembership{}}
}

func (m *Membership) file(name string) fileMembership {
	f, ok := m.files[name]
	if ok {
		return f
	}
	for _, tag := range m.tags {
		if matchesTestFile(m.registry.Tags[tag], name) {
			f.tags = append(f.tags, strings.TrimPrefix(tag, "@"))
		}
	}
	for i := range m.registry.Suites {
		f.suites = append(f.suites, matchesTestFile(m.registry.Suites[i].Tests, name))
	}
	m.files[name] = f
	return f
}

// Tags lists a test's own tags, less any "@", and those that its path gives it.
// The caller must not change the list.
func (m *Membership) Tags(t *trace.Test) []string {
	tags := slices.Clip(m.file(t.File).tags)
	for _, tag := range t.Tags() {
		tags = appendNew(tags, strings.TrimPrefix(tag, "@"))
	}
	return tags
}

// Suites lists the IDs of the suites that select a test, in the registry's order.
//
// A suite selects the tests that match one of its globs or have one of its
// tags. A suite with neither selects the tests of its tier, or all tests if it
// has no tier. Where a test's file is unknown, its tier stands in for the globs.
func (m *Membership) Suites(t *trace.Test) []string {
	if t.ByHand() {
		return nil // nothing runs a review or a manual test
	}
	var ids []string
	file := m.file(t.File)
	tags := m.Tags(t)
	tagged := func(tag string) bool { return slices.Contains(tags, strings.TrimPrefix(tag, "@")) }
	for i := range m.registry.Suites {
		s := &m.registry.Suites[i]
		byTier := len(s.Tests)+len(s.Tags) == 0 || t.File == "" && len(s.Tests) > 0
		if file.suites[i] || slices.ContainsFunc(s.Tags, tagged) || byTier && (s.Tier == "" || s.Tier == t.Tier) {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

// Blocked says why a suite may not be dispatched, or "" if it may.
func Blocked(r *registry.Registry, s *registry.Suite) string {
	switch {
	case s.Disabled():
		return "the suite is disabled"
	case s.Paid() && (r.Runner == nil || !r.Runner.AllowPaid):
		return "the suite is paid, and runner.allowPaid is not set"
	default:
		return ""
	}
}

// matchesTestFile also lets a glob of Go test files match the package's folder,
// which is all that a Go report names.
func matchesTestFile(globs []string, file string) bool {
	isFolder := file == "." || path.Ext(file) == ""
	return file != "" && (matches(globs, file) || isFolder && matches(globs, path.Join(file, "x_test.go")))
}

func matches(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, name) || strings.HasPrefix(name, glob+"/")
	})
}
