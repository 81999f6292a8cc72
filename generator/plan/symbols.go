package plan

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sourcegraph/go-diff/diff"

	"github.com/provedby/provedby/internal/git"
)

// A symbol is the name of a function, method, class, type or top-level variable. Symbols
// only order a plan, so they are found by the look of a line, alike in every language.

const (
	// maxSymbolFiles is how many changed files are searched for symbols.
	maxSymbolFiles = 100
	// minSymbol and maxDeclaration are the length of the shortest symbol, and of the longest line that declares one.
	minSymbol      = 3
	maxDeclaration = 500
)

// declaration has the symbol in one of its groups.
var declaration = sync.OnceValue(func() *regexp.Regexp {
	const name = `([\pL_$][\pL\pN_$]*)`
	return regexp.MustCompile(strings.Join([]string{
		`^\s*(?:[a-z()]+\s+)*?(?:func(?:\s*\([^)]*\))?|function\*?|def|fn|fun|class|interface|type|struct|enum)\s+` + name,
		`^(?:export\s+)?(?:const|let|var|val)\s+` + name,
		`^` + name + `\s*(?::[^=]+)?(?:=|<-)`,
		`^\s*(?:[\w<>\[\],.*&:]+\s+)*` + name + `\([^()]*\)[^(){};=]*\{\s*$`, // a method
	}, "|"))
})

var statementWords = strings.Fields("if for while switch catch function constructor return __init__")

func symbolOn(line string) string {
	if len(line) > maxDeclaration {
		return ""
	}
	for i, name := range declaration().FindStringSubmatch(line) {
		if i > 0 && len(name) >= minSymbol && !slices.Contains(statementWords, name) {
			return name
		}
	}
	return ""
}

// symbolsAround lists the symbols whose declarations hold a changed line, by indentation. Lines count from 1.
func symbolsAround(lines []string, changed func(number int) bool) (symbols []string) {
	type opening struct {
		indent int
		line   string
		listed bool
	}
	var open []opening
	for i, line := range lines {
		code := strings.TrimLeft(line, " \t")
		// A closing bracket, or a "{" alone, belongs to the line that opened its block.
		if code != "" && !strings.ContainsAny(code[:1], ")]}{") {
			indent := len(line) - len(code)
			for len(open) > 0 && open[len(open)-1].indent >= indent {
				open = open[:len(open)-1]
			}
			open = append(open, opening{indent: indent, line: line})
		}
		for n := len(open) - 1; n >= 0 && !open[n].listed && changed(i+1); n-- {
			open[n].listed = true
			if symbol := symbolOn(open[n].line); symbol != "" {
				symbols = append(symbols, symbol)
			}
		}
	}
	return symbols
}

// changedSymbols lists the symbols of a file that the hunks touch. With no hunks, that is all of them.
func changedSymbols(text string, hunks []*diff.Hunk) (symbols []string) {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	if hunks == nil {
		return symbolsAround(lines, func(int) bool { return true })
	}
	// The text is the diff's new side, unless the diff is still to be applied.
	own, other := byte('+'), byte('-')
	_, applied := apply(lines, hunks, true)
	if _, pending := apply(lines, hunks, false); pending && !applied {
		own, other = other, own
	}
	changed := map[int]bool{}
	for _, h := range hunks {
		number := int(h.NewStartLine)
		if own == '-' {
			number = int(h.OrigStartLine)
		}
		for line := range strings.Lines(string(h.Body)) {
			if line[0] != other {
				changed[number] = changed[number] || line[0] == own
				number++
			} else if symbol := symbolOn(line[1:]); symbol != "" {
				symbols = append(symbols, symbol)
			} else if strings.HasPrefix(line[1:], " ") || strings.HasPrefix(line[1:], "\t") {
				changed[number-1] = true // it stood in the block of the line before
			}
		}
	}
	return append(symbols, symbolsAround(lines, func(number int) bool { return changed[number] })...)
}

// symbols maps each changed symbol of some files to a clause that says so.
func (c *change) symbols(ctx context.Context, files []string) map[string]string {
	files = files[:min(len(files), maxSymbolFiles)]
	sinceBase := c.hunksSinceBase(ctx, files)
	clauses := map[string]string{}
	for _, name := range files {
		source, _ := c.Source(name) // the hunks still name what a deleted file had
		hunks := slices.Concat(c.files[name].hunks, sinceBase[name])
		clause := ", which changed"
		if hunks == nil {
			clause = ", which " + name + " declares"
		}
		for _, symbol := range changedSymbols(string(source), hunks) {
			clauses[symbol] = symbol + clause
		}
	}
	return clauses
}

// hunksSinceBase asks git how files differ from the base commit. Where it cannot, whole files count as changed.
func (c *change) hunksSinceBase(ctx context.Context, files []string) map[string][]*diff.Hunk {
	if c.base == "" || len(files) == 0 {
		return nil
	}
	args := []string{
		"--literal-pathspecs", "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--relative",
		"--src-prefix=a/", "--dst-prefix=b/", "-U1", c.base, "--",
	}
	text, _ := git.Run(ctx, c.Root, append(args, files...)...)
	diffs, _ := parseDiff(text)
	hunks := map[string][]*diff.Hunk{}
	for _, d := range diffs {
		for _, name := range diffNames(d, c.Has) {
			hunks[name] = d.Hunks
		}
	}
	return hunks
}
