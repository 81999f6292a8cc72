package plan

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/sourcegraph/go-diff/diff"
)

var fileHeader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^--- .*\n\+\+\+ .*\n@@`) })

// parseDiff reads one file's part at a time, because the library passes over what
// it does not know, and a file that is lost would be a change with no tests.
func parseDiff(text string) ([]*diff.FileDiff, error) {
	text = strings.TrimPrefix(strings.ReplaceAll(text, "\r\n", "\n"), "\uFEFF")
	var all []*diff.FileDiff
	for i, part := range strings.Split("\n"+text, "\ndiff -") {
		if i > 0 {
			part = "diff -" + part
		}
		part = strings.Trim(part, "\n") + "\n"
		headers := len(fileHeader().FindAllStringIndex(part, -1))
		if i == 0 && headers == 0 {
			continue // a commit message, or nothing
		}
		files, err := diff.ParseMultiFileDiff([]byte(part))
		if err != nil || len(files) < max(1, headers) || files[0].OrigName == "" {
			file := gitHeader(part)
			if file == nil || headers > 1 {
				first, _, _ := strings.Cut(part, "\n")
				return nil, fmt.Errorf("the part that starts %.80q is in no known form", first)
			}
			files = []*diff.FileDiff{file}
		}
		all = append(all, files...)
	}
	if all == nil {
		return nil, errors.New("it names no file")
	}
	return all, nil
}

// gitHeader reads the names from the lines that git puts before a file's hunks.
func gitHeader(part string) *diff.FileDiff {
	field := func(label string) string {
		_, rest, _ := strings.Cut("\n"+part, "\n"+label+" ")
		value, _, _ := strings.Cut(rest, "\n")
		return value
	}
	oldName, newName := field("rename from"), field("rename to")
	if both := field("diff --git"); oldName == "" && len(both)%2 == 1 && both[len(both)/2] == ' ' {
		oldName, newName = both[:len(both)/2], both[len(both)/2+1:] // one file, so two names of one length
	}
	unquoted := func(name string) string {
		plain, _ := strconv.Unquote(name) // git quotes only unusual names
		return cmp.Or(plain, name)
	}
	if oldName == "" || newName == "" {
		return nil
	}
	return &diff.FileDiff{OrigName: unquoted(oldName), NewName: unquoted(newName)}
}

// diffNames lists both ends of a file's diff, less the a/ and b/ before them.
func diffNames(f *diff.FileDiff, exists func(string) bool) []string {
	var names []string
	oldTop, oldRest, _ := strings.Cut(f.OrigName, "/")
	newTop, newRest, _ := strings.Cut(f.NewName, "/")
	prefixed := oldTop == "a" && newTop == "b" || oldTop != newTop && oldRest == newRest && !exists(f.NewName)
	for _, name := range []string{f.OrigName, f.NewName} {
		if top, rest, nested := strings.Cut(name, "/"); nested && top != "" && (prefixed || len(top) == 1 && !exists(top)) {
			name = rest
		}
		if name != "" && name != "/dev/null" {
			names = appendNew(names, path.Clean(name))
		}
	}
	return names
}
