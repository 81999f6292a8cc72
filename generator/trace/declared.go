package trace

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/provedby/provedby/internal/spell"
)

// Declared is the set of IDs that a project's matrices declare. It finds them,
// and whatever else is shaped like an ID, in text. It is safe for concurrent use.
type Declared struct {
	index map[string]int
	// first and lengths spare most words a look-up. Lengths descend, so that
	// the longest ID wins.
	first   [256]bool
	lengths []int
	hasWeak bool
	// families makes the undeclared IDs known that are like the declared ones.
	families *families
	// properties are the project's own names of properties that hold IDs, by Fold.
	properties []string
	// folded maps the identifier form of an ID to the ID, or to "" where two share it.
	folded func() map[string]string
	// sorted holds the IDs in order, and in the order of their endings.
	sorted func() [2][]string
}

// Declare returns the set of the given IDs, which must differ.
func Declare(ids []string) *Declared {
	d := &Declared{index: make(map[string]int, len(ids)), families: &families{example: map[string]string{}}}
	for i, id := range ids {
		d.index[id], d.first[id[0]] = i, true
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
	d.sorted = sync.OnceValue(func() [2][]string {
		return [2][]string{slices.Sorted(slices.Values(ids)), slices.SortedFunc(slices.Values(ids), compareEndings)}
	})
	return d
}

// Index returns the place of an ID among those that were declared.
func (d *Declared) Index(id string) (int, bool) {
	i, ok := d.index[id]
	return i, ok
}

// isWeak reports whether an ID could be an ordinary word or number, such as S3 or 1.1.
func isWeak(id string) bool {
	const shortest = 5
	isShort := utf8.RuneCountInString(id) < shortest && !strings.ContainsAny(id, "-._")
	return isShort || !strings.ContainsFunc(id, unicode.IsLetter)
}

// Nearest returns the declared ID of the same family that is most like id, or ""
// if there is none. Two swapped characters come first. Any other slip leaves the
// start or the end intact, so only the neighbours in those two orders are compared.
func (d *Declared) Nearest(id string) string {
	const longest = 200 // twice what a matrix may declare
	id = plainHyphens(id[:min(len(id), longest)])
	family := familyOf(id)
	for i := len(id) - 2; i >= 0; i-- {
		swapped := id[:i] + id[i+1:i+2] + id[i:i+1] + id[i+2:]
		if _, ok := d.index[swapped]; ok && familyOf(swapped) == family {
			return swapped
		}
	}
	const reach = 8
	var candidates []string
	spellings := []string{id, strings.ToUpper(id)}
	if example := d.families.exampleOf(id); example != "" {
		candidates = append(candidates, example)
		spellings = append(spellings, d.families.respell(id))
	}
	spellings = slices.Compact(spellings)
	sorted := d.sorted()
	for _, spelling := range spellings {
		for order, compare := range []func(a, b string) int{strings.Compare, compareEndings} {
			ids := sorted[order]
			at, _ := slices.BinarySearchFunc(ids, spelling, compare)
			for step := range reach {
				for _, i := range [...]int{at - 1 - step, at + step} {
					if i >= 0 && i < len(ids) && familyOf(ids[i]) == family {
						candidates = append(candidates, ids[i])
					}
				}
			}
		}
	}
	return spell.Nearest(spellings[len(spellings)-1], candidates)
}

// Suggest is the remedy for an ID that is not declared.
func (d *Declared) Suggest(id string) string {
	if nearest := d.Nearest(id); nearest != "" {
		return "the nearest declared ID is " + nearest + ": use that, or declare this one"
	}
	return "declare it in a matrix"
}

func compareEndings(a, b string) int {
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0; i, j = i-1, j-1 {
		if a[i] != b[j] {
			return int(a[i]) - int(b[j])
		}
	}
	return len(a) - len(b)
}

// HasPrefix reports whether a module's prefix claims the ID: CO claims CO-1
// and CO1, but not COUPON-1.
func HasPrefix(id, prefix string) bool {
	rest, ok := strings.CutPrefix(id, prefix)
	if !ok || rest == "" || prefix == "" {
		return ok && prefix != ""
	}
	last, next := prefix[len(prefix)-1], rest[0]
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
