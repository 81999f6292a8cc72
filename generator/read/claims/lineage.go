package claims

import (
	"path"
	"slices"
)

// maxAncestors is how many classes one class may inherit tests from.
const maxAncestors = 64

// located is a block with its file.
type located struct {
	*block
	file *file
}

// lineage knows which tests a class inherits. A report names them after that class.
type lineage struct {
	// classes holds each class under its name alone, with its folder, and with its file.
	classes map[classKey][]located
	methods map[*block][]*block
}

type classKey struct {
	style       *style
	name, where string
}

func newLineage(files []*file) *lineage {
	l := &lineage{classes: map[classKey][]located{}, methods: map[*block][]*block{}}
	for _, f := range files {
		for _, b := range f.blocks {
			switch {
			case b.style == nil || !b.style.byClass:
			case b.isTest:
				l.methods[b.parent] = append(l.methods[b.parent], b)
			default:
				for _, where := range nearness(f) {
					key := classKey{b.style, b.name, where}
					l.classes[key] = append(l.classes[key], located{b, f})
				}
			}
		}
	}
	return l
}

// nearness lists where a file's base classes are looked for, the nearest first.
func nearness(f *file) []string { return []string{f.name, path.Dir(f.name), ""} }

// base returns the one class that a name means in a file, if there is just one.
func (l *lineage) base(heir located, name string) (located, bool) {
	for _, where := range nearness(heir.file) {
		found := l.classes[classKey{heir.style, name, where}]
		if len(found) == 1 && found[0].block != heir.block {
			return found[0], true
		}
		if len(found) > 1 {
			break
		}
	}
	return located{}, false
}

// inheritedBy returns the tests that a class has from its bases and does not override.
// hasUnknownBase says that it may have more, from a class that is in none of the files.
func (l *lineage) inheritedBy(class *block, f *file) (inherited []located, hasUnknownBase bool) {
	if len(class.bases) == 0 {
		return nil, false
	}
	taken := map[string]bool{}
	ancestors := []located{{class, f}}
	for i := 0; i < len(ancestors); i++ {
		ancestor := ancestors[i]
		for _, method := range l.methods[ancestor.block] {
			if i > 0 && !taken[method.name] {
				inherited = append(inherited, located{method, ancestor.file})
			}
			taken[method.name] = true
		}
		for _, name := range ancestor.bases {
			base, found := l.base(ancestor, name)
			hasUnknownBase = hasUnknownBase || (!found && name != "TestCase" && name != "object")
			if found && len(ancestors) <= maxAncestors && !slices.Contains(ancestors, base) {
				base.hasHeirs = true
				ancestors = append(ancestors, base)
			}
		}
	}
	return inherited, hasUnknownBase
}
