package trace

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// matching returns the tests that a Test cell means: those with its words in their
// titles and those of the file that it names. Only if there are none is the cell
// read as ^a whole title$, as file::test, as Class.test, or as a pattern with the wildcard *.
func (x *titleIndex) matching(cell string) []*Test {
	tests := distinct(x.containing(cell), x.inFile(cell))
	if len(tests) > 0 || unquoted(cell) != cell {
		return tests
	}
	if title, isWhole := wholeTitle(cell); isWhole {
		return x.titled(title)
	}
	if file, name, found := strings.Cut(cell, "::"); found && isPath(file) {
		if title, isWhole := wholeTitle(name); isWhole {
			return withTitle(x.inFile(file), title)
		}
		return inEach(x.inFile(file), strings.Split(name, "::"))
	}
	if strings.Contains(cell, "*") {
		return x.fitting(cell)
	}
	if parts := qualifiedName.FindStringSubmatch(cell); parts != nil {
		return x.containing(parts[1] + " › " + parts[2])
	}
	return nil
}

var qualifiedName = regexp.MustCompile(`^(\S+)(?:\.|#|::)(\w+)$`)

func distinct(tests, more []*Test) []*Test {
	if len(tests) == 0 || len(more) == 0 {
		return append(tests, more...)
	}
	seen := map[*Test]bool{}
	return slices.DeleteFunc(append(tests, more...), func(t *Test) bool {
		repeated := seen[t]
		seen[t] = true
		return repeated
	})
}

// isPath tells a file's path from a word that a folder happens to have as its name.
func isPath(cell string) bool {
	return strings.ContainsAny(cell, `/\.`) && !strings.Contains(cell, " ")
}

// inFile returns the tests of the file with that path, or of the only file whose path ends so.
func (x *titleIndex) inFile(cell string) []*Test {
	if !isPath(cell) {
		return nil
	}
	file := path.Clean(strings.ReplaceAll(cell, `\`, "/"))
	files := x.files()
	if tests := files.tests[file]; tests != nil {
		return slices.Clone(tests)
	}
	endingSo := slices.DeleteFunc(slices.Clone(files.byName[path.Base(file)]), func(other string) bool {
		return !strings.HasSuffix(other, "/"+file)
	})
	if len(endingSo) != 1 {
		return nil
	}
	return slices.Clone(files.tests[endingSo[0]])
}

// fileIndex lists tests by their files, and files by the last parts of their paths.
type fileIndex struct {
	tests  map[string][]*Test
	byName map[string][]string
	paths  []string
}

func newFileIndex(tests []*Test) fileIndex {
	x := fileIndex{tests: map[string][]*Test{}, byName: map[string][]string{}}
	for _, t := range tests {
		if t.File == "" {
			continue
		}
		if x.tests[t.File] == nil {
			x.byName[path.Base(t.File)] = append(x.byName[path.Base(t.File)], t.File)
			x.paths = append(x.paths, t.File)
		}
		x.tests[t.File] = append(x.tests[t.File], t)
	}
	return x
}

// inEach returns the tests whose titles hold each of the names.
func inEach(tests []*Test, names []string) []*Test {
	for _, name := range names {
		pattern := newPattern(name)
		tests = slices.DeleteFunc(tests, func(t *Test) bool { return !pattern.isIn(t.FullTitle()) })
	}
	return tests
}

// fitting returns the tests whose titles hold a pattern, or whose files fit it.
func (x *titleIndex) fitting(cell string) []*Test {
	pattern := newPattern(cell)
	var tests, inFiles []*Test
	for _, i := range x.holding(pattern.longest()) {
		if pattern.isIn(x.title(i)) {
			tests = append(tests, x.tests[i])
		}
	}
	if isPath(cell) {
		for _, file := range x.files().paths {
			if pattern.isIn(file) {
				inFiles = append(inFiles, x.files().tests[file]...)
			}
		}
	}
	return distinct(tests, inFiles)
}

// pattern is the pieces of text around the wildcards of a Test cell.
type pattern []string

func newPattern(cell string) pattern { return strings.Split(cell, "*") }

// isIn reports whether a title holds the pieces in order, from the start of a word to the end of one.
func (p pattern) isIn(title string) bool {
	from := 0
	for n, piece := range p {
		if piece == "" {
			continue
		}
		for {
			i := strings.Index(title[from:], piece)
			if i < 0 {
				return false
			}
			start := from + i
			end := start + len(piece)
			if (n > 0 || startsWords(title, start, end)) && (n < len(p)-1 || endsWords(title, start, end)) {
				from = end
				break
			}
			from = start + 1
		}
	}
	return true
}

// unquoted is a Test cell less the quotes, or the code or bold markup, that people put around a title.
func unquoted(cell string) string {
	if strings.HasPrefix(cell, "**") && strings.HasSuffix(cell, "**") {
		cell = strings.Trim(cell, "*")
	}
	return strings.Trim(cell, "`\"“”")
}
