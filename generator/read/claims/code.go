package claims

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// Code returns the source of each result's test, with the comment above it. It looks only
// in the file or Go package that the result names, and gives "" where that has no one such test.
func Code(fsys fs.FS, declared *trace.Declared, results []*trace.Test) []string {
	inPlace := map[string][]int{}
	for i, result := range results {
		if result.File != "" {
			inPlace[result.File] = append(inPlace[result.File], i)
		}
	}
	places := slices.Collect(maps.Keys(inPlace))
	code := make([]string, len(results))
	parallel.For(len(places), func(n int) {
		p := &parser{Options: &Options{Declared: declared, Route: func(string) []string { return nil }}}
		s, codeOf := p.readPlace(fsys, places[n])
		for _, i := range inPlace[places[n]] {
			if found := s.find(results[i]); len(found) == 1 {
				code[i] = codeOf[found[0].block]
			}
		}
	})
	return code
}

// readPlace returns the tests of a file or Go package, and the code of each. What cannot be read has none.
func (p *parser) readPlace(fsys fs.FS, place string) (*Source, map[*block]string) {
	names := []string{place}
	entries, _ := fs.ReadDir(fsys, place)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "_test.go") {
			names = append(names, path.Join(place, entry.Name()))
		}
	}
	var files []*file
	code := map[*block]string{}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !IsSource(name) }) {
		f := p.read(fsys, name, role{tests: true})
		if len(f.blocks) == 0 {
			continue
		}
		f.findNamespace(crates{fsys: fsys, names: map[string]string{}})
		files = append(files, f)
		p.own.cutCode(f.blocks, code)
	}
	s := newSource(func(string) bool { return false })
	_ = s.index(files) // past the limit, the tests so far are still found
	return s, code
}

// cutCode notes the lines of each test in the text that was last read.
func (l *lexer) cutCode(blocks []*block, code map[*block]string) {
	starts := []int{0, 0} // of each line, from line 1 on
	for line := range strings.Lines(l.src) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	commentStart := map[int32]int32{} // by a comment's last line
	for _, c := range l.comments {
		if first, continues := commentStart[c.line-1]; continues && !c.trailing {
			commentStart[c.lastLine] = first
		} else if !c.trailing {
			commentStart[c.lastLine] = c.line
		}
	}
	for _, b := range blocks {
		if !b.isTest {
			continue
		}
		first := l.tokens[b.start].line
		if above, has := commentStart[first-1]; has {
			first = above
		}
		last := l.tokens[min(b.end, len(l.tokens)-1)].lastLine
		code[b] = l.src[starts[first]:starts[min(int(last)+1, len(starts)-1)]]
	}
}
