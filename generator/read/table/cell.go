package table

import (
	"regexp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// Column returns the place in header of the first of the names that it has, in
// any letter case and punctuation, or -1.
func Column(header []string, names ...string) int {
	folded := make([]string, len(header))
	for i, cell := range header {
		folded[i] = trace.Fold(Plain(cell))
	}
	for _, name := range names {
		name = trace.Fold(name)
		i := slices.Index(folded, name)
		if i >= 0 && name != "" {
			return i
		}
	}
	return -1
}

var (
	link    = regexp.MustCompile(`^\[([^\]]*)\](\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\])?$`)
	tag     = regexp.MustCompile(`</?[a-zA-Z][^>]*>`)
	typeset = strings.NewReplacer("\u2010", "-", "\u2011", "-", "\u2013", "-", "\u2212", "-", "\u00a0", " ",
		"\u200b", "", "\u00ad", "", "\ufeff", "", `\_`, "_", `\-`, "-", `\.`, ".",
		"<s>", "~~", "</s>", "~~", "<del>", "~~", "</del>", "~~", "<strike>", "~~", "</strike>", "~~")
)

// Plain drops the bold, code or link markup around an ID or a keyword, and the
// dashes and invisible characters that a word processor puts in. What is struck
// out stays between "~~", since that changes its meaning.
func Plain(cell string) string {
	if !strings.ContainsFunc(cell, mayBeMarkup) {
		return cell
	}
	cell = tag.ReplaceAllString(typeset.Replace(cell), "")
	for before := ""; before != cell; {
		before = cell
		cell = link.ReplaceAllString(strings.Trim(cell, "*_` "), "$1")
	}
	return cell
}

// mayBeMarkup reports whether Plain could have to change a character.
func mayBeMarkup(r rune) bool {
	switch r {
	case '*', '_', '`', '[', '<', '\\':
		return true
	}
	return r > '~'
}

// filled counts the cells that are not empty.
func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}
