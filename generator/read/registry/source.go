package registry

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// DoorstopSettings is the file that makes a folder a Doorstop document.
const DoorstopSettings = ".doorstop.yml"

// Patterns name files and folders, by their paths or by globs. One that starts
// with "!" leaves out what it matches.
type Patterns []string

// String lists the patterns for a reader.
func (p Patterns) String() string { return strings.Join(p, ", ") }

// MarshalJSON writes a single pattern with no brackets, as people do.
func (p Patterns) MarshalJSON() ([]byte, error) {
	if len(p) == 1 {
		return json.Marshal(p[0])
	}
	return json.Marshal(append([]string{}, p...))
}

func isExclusion(pattern string) bool { return strings.HasPrefix(pattern, "!") }

// Included returns the patterns that name what is read.
func (p Patterns) Included() []string { return slices.DeleteFunc(slices.Clone(p), isExclusion) }

// Excluded returns the globs of what is left out.
func (p Patterns) Excluded() (globs []string) {
	for _, pattern := range p {
		if isExclusion(pattern) {
			globs = append(globs, pattern[1:])
		}
	}
	return globs
}

// Excludes reports whether a path, or a folder that holds it, is left out.
func (p Patterns) Excludes(name string) bool {
	return slices.ContainsFunc(p.Excluded(), func(glob string) bool {
		return glob == name || doublestar.MatchUnvalidated(glob+"/**", name)
	})
}

// IsGlob reports whether a pattern may match other paths than itself.
func IsGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[{") }

// Issues names the GitHub issues that are a module's requirements.
type Issues struct {
	Repo   string   `json:"repo" jsonschema:"The repository, as owner/name."`
	Labels []string `json:"labels,omitempty" jsonschema:"The labels that an issue must all have. Default: every issue is read."`
}

// HasSource reports whether the registry says where the module's requirements are.
func (m *Module) HasSource() bool { return len(m.Matrix) > 0 || m.Issues != nil }

// ScopedID returns an ID of the module's source as the project knows it.
func (m *Module) ScopedID(id string) string {
	if m.Scoped {
		return m.Name + "/" + id
	}
	return id
}

// PathNames lists the names of the files and folders in the paths to the registry, the
// sources and the mounts. Whatever else it is hidden from, a watcher must see these.
func (r *Registry) PathNames() []string {
	paths := []string{r.File, r.Paths.Matrices, r.Paths.Extracts, DoorstopSettings}
	paths = append(paths, r.Comments.Tests...)
	paths = append(paths, r.Comments.Code...)
	for _, mount := range r.mounted {
		paths = append(paths, mount.Source)
	}
	for _, m := range r.AsListed().Modules {
		paths = append(paths, m.Matrix.Included()...)
		paths = append(paths, m.Each.Included()...)
	}
	return NamesIn(strings.Join(paths, "/"))
}

// NamesIn splits a glob into the names of its files and folders.
func NamesIn(glob string) []string {
	return strings.FieldsFunc(glob, func(c rune) bool { return strings.ContainsRune("/{,}", c) })
}

// SourceName is how pages and messages name the module's source.
func (m *Module) SourceName() string {
	switch {
	case m.Issues == nil:
		return m.Matrix.String()
	case len(m.Issues.Labels) == 0:
		return m.Issues.Repo + " issues"
	default:
		return m.Issues.Repo + " issues labelled " + strings.Join(m.Issues.Labels, ", ")
	}
}

var repoName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:https://github\.com/)?(\w[\w-]*/[\w.-]*\w[\w.-]*?)(?:\.git|/issues)?/?$`)
})

// completeSource checks the keys that say where a module's requirements are.
func (d *decoder) completeSource(key string, m *Module) {
	d.patterns(key+".matrix", &m.Matrix)
	d.patterns(key+".each", &m.Each)
	if (len(m.Each) > 0 && m.HasSource()) || (len(m.Matrix) > 0 && m.Issues != nil) {
		d.fault(key, "a module has one source; keep one of `matrix:`, `each:` and `issues:`")
	}
	for _, glob := range m.Each.Included() {
		if !strings.Contains(glob, "*") || !doublestar.ValidatePattern(glob) {
			d.fault(key+".each", "%q cannot name modules; write a glob with a *, such as specs/*/spec.md", glob)
		}
	}
	if m.Issues == nil {
		return
	}
	match := repoName().FindStringSubmatch(m.Issues.Repo)
	if match == nil {
		d.fault(key+".issues", "%q is no repository; write `repo:` as owner/name", m.Issues.Repo)
		return
	}
	m.Issues.Repo = match[1]
}

// patterns cleans each pattern, and checks that it stays in its folder.
func (d *decoder) patterns(key string, patterns *Patterns) {
	*patterns = slices.DeleteFunc(*patterns, func(pattern string) bool { return pattern == "" })
	for i, pattern := range *patterns {
		name := strings.TrimPrefix(pattern, "!")
		mark := strings.TrimSuffix(pattern, name)
		d.localPath(key, &name)
		(*patterns)[i] = mark + name
	}
	if len(*patterns) > 0 && len(patterns.Included()) == 0 {
		d.fault(key, "%s only leaves files out; list first what is read", patterns)
	}
}
