package trace

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Declared is the set of IDs that a project's matrices declare. It finds them,
// and whatever else is shaped like an ID, in text. It is safe for concurrent use.
type Declared struct {
	// index gives the place of each ID, and -1 for a bare ID that is only declared with a module.
	index map[string]int
	// candidates lists what each bare ID may stand for.
	candidates   map[string][]candidate
	hasRevisions bool
	// first holds the bytes that IDs start with, and lengths their lengths, longest
	// first. Most words have another first byte, and need no look-up in index.
	first   [256]bool
	lengths []int
	hasWeak bool
	// families makes the undeclared IDs known that are like the declared ones.
	families *families
	// properties are the project's own names of properties that hold IDs, by Fold.
	properties []string
	// folded maps the identifier form of an ID to the ID, or to "" where two share it.
	folded func() map[string]string
	// byStart and byEnd hold the IDs sorted from their starts, and from their ends.
	byStart, byEnd func() []string
}

// Declare returns the set of the given IDs, which must differ.
func Declare(ids []string) *Declared {
	d := &Declared{index: make(map[string]int, len(ids)), families: &families{example: map[string]string{}}}
	for i, id := range ids {
		d.index[id] = i
		d.first[id[0]] = true
		d.families.add(id)
		d.hasWeak = d.hasWeak || isWeak(id)
		if !slices.Contains(d.lengths, len(id)) {
			d.lengths = append(d.lengths, len(id))
		}
	}
	slices.Sort(d.lengths)
	slices.Reverse(d.lengths)
	d.folded = sync.OnceValue(func() map[string]string {
		folded := make(map[string]string, len(ids))
		for _, id := range ids {
			key := foldID(id)
			if _, taken := folded[key]; taken {
				folded[key] = ""
			} else if !isWeak(id) {
				folded[key] = id
			}
		}
		return folded
	})
	d.byStart = sync.OnceValue(func() []string { return slices.Sorted(slices.Values(ids)) })
	d.byEnd = sync.OnceValue(func() []string { return slices.SortedFunc(slices.Values(ids), compareEndings) })
	return d
}

// DeclareAll is Declare for requirements, whose bare IDs and revisions it then knows too.
func DeclareAll(requirements []Requirement) *Declared {
	ids := make([]string, len(requirements))
	hasRevisions := false
	for i := range requirements {
		ids[i] = requirements[i].ID
		hasRevisions = hasRevisions || requirements[i].Revision != ""
	}
	candidates := candidatesOf(requirements)
	for _, bare := range slices.Sorted(maps.Keys(candidates)) {
		if !slices.ContainsFunc(candidates[bare], func(c candidate) bool { return c.id == bare }) {
			ids = append(ids, bare)
		}
	}
	d := Declare(ids)
	for _, bare := range ids[len(requirements):] {
		d.index[bare] = -1
	}
	d.candidates = candidates
	d.hasRevisions = hasRevisions
	return d
}

// Index returns the place of an ID among those that were declared.
func (d *Declared) Index(id string) (int, bool) {
	i, ok := d.index[id]
	return max(i, 0), ok && i >= 0
}

// isWeak reports whether an ID could be an ordinary word or number, such as S3 or 1.1.
func isWeak(id string) bool {
	const shortest = 5
	isShort := utf8.RuneCountInString(id) < shortest && !strings.ContainsAny(id, "-._")
	return isShort || !strings.ContainsFunc(id, unicode.IsLetter)
}

// HasPrefix reports whether a module's prefix claims the ID: CO claims CO-1
// and CO1, but not COUPON-1.
func HasPrefix(id, prefix string) bool {
	rest, ok := strings.CutPrefix(id, prefix)
	if !ok || rest == "" || prefix == "" {
		return ok && prefix != ""
	}
	last := prefix[len(prefix)-1]
	next := rest[0]
	return (!isLetter(last) || !isLetter(next)) && (!isDigit(last) || !isDigit(next))
}

// ArtifactID returns the ID that a file named <ID>-<slug>.<ext> attaches to, or "".
func (d *Declared) ArtifactID(name string) string {
	ends := func(n int) bool {
		return n > 0 && n < len(name) && (name[n] == '-' || name[n] == '_' || n == strings.LastIndexByte(name, '.'))
	}
	for _, n := range d.lengths {
		if !ends(n) {
			continue
		}
		if _, ok := d.index[name[:n]]; ok {
			return name[:n]
		}
	}
	if n := shapeEnd(name, 0); ends(n) {
		return name[:n]
	}
	return ""
}
