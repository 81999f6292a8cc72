package layout

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/provedby/provedby/generator/plan/tree"
	"github.com/provedby/provedby/generator/trace"
)

// hint is how far a name says that it holds requirements.
type hint int

const (
	noHint hint = iota
	// weakHint is that of a word such as "spec", which may also mean an API or a test.
	weakHint
	strongHint
)

var (
	strongWords = strings.Fields("requirement requirements req reqs srs sysreq swreq urs frs nfr nfrs prd")
	weakWords   = strings.Fields(`spec specs specification specifications story stories matrix matrices needs
		rtm traceability`)
	// plainFolders say nothing of which part of a product they are about.
	plainFolders = strings.Fields("doc docs documentation quality wiki data src source")
	// showWords mark a document that only shows how one is written.
	showWords = strings.Fields("template templates example examples sample samples")
	// citingNames are those of documents that cite requirements, or number other things.
	citingNames = strings.Fields(`changelog changes history news releasenotes tasks todo plan research quickstart
		checklist checklists reviews waivers`)
	// indexWords name a document that may list the requirements of others in fewer words.
	indexWords = strings.Fields("traceability rtm readme index summary overview")
)

// hintOf returns the strongest hint among the words of a path, a heading or an ID.
func hintOf(text string) (strongest hint) {
	for _, word := range trace.SplitWords(text) {
		if slices.Contains(strongWords, word) {
			return strongHint
		}
		if slices.Contains(weakWords, word) {
			strongest = weakHint
		}
	}
	return strongest
}

// isCitingOrForShow reports whether a file's name says that its IDs declare nothing.
// spec-template.md is for show, but email-template.md may well be about templates.
func isCitingOrForShow(file string) bool {
	stem := tree.Stem(path.Base(file))
	words := trace.SplitWords(stem)
	isShowWord := func(word string) bool { return slices.Contains(showWords, word) }
	namesTopic := func(word string) bool { return !isShowWord(word) && hintOf(word) == noHint }
	return (slices.ContainsFunc(words, isShowWord) && !slices.ContainsFunc(words, namesTopic)) ||
		slices.Contains(citingNames, trace.Fold(stem)) || tree.Under(file, "checklists") ||
		strings.HasSuffix(stem, "-coverage")
}

// ownerOf returns the part of the product that a folder of requirements is about:
// packages/cart for packages/cart/docs/specs, and "." for docs.
func ownerOf(folder string) string {
	for owner := range tree.Upwards(folder) {
		name := strings.ToLower(path.Base(owner))
		isPlain := slices.Contains(slices.Concat(plainFolders, strongWords, weakWords), name)
		if !isPlain && !isHidden(owner) {
			return owner
		}
	}
	return "."
}

// Names gives each module a name of its own. It holds those that are taken, in lower case.
type Names map[string]bool

// Take returns a free name that is like a text, and that a module may have.
func (taken Names) Take(text string) string {
	isUnsafe := func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '_' }
	wanted := strings.Join(strings.FieldsFunc(strings.ToLower(text), isUnsafe), "-")
	wanted = cmp.Or(strings.Trim(wanted, "_-"), "app")
	name := wanted
	for n := 2; taken[name]; n++ {
		name = wanted + "-" + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}
