package plan

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

// parseDiff reads one file's part at a time, because the library passes over what
// it does not know, and a file that is lost would be a change with no tests.
func parseDiff(text string) ([]*diff.FileDiff, error) {
	fileHeader := regexp.MustCompile(`(?m)^--- .*\n\+\+\+ .*\n@@`)
	text = strings.TrimPrefix(strings.ReplaceAll(text, "\r\n", "\n"), "\uFEFF")
	var all []*diff.FileDiff
	for i, part := range strings.Split("\n"+text, "\ndiff -") {
		if i > 0 {
			part = "diff -" + part
		}
		part = strings.Trim(part, "\n") + "\n"
		headers := len(fileHeader.FindAllStringIndex(part, -1))
		if i == 0 && headers == 0 {
			continue // a commit message, or nothing
		}
		files, err := diff.ParseMultiFileDiff([]byte(part))
		if err != nil || len(files) < max(1, headers) || files[0].OrigName == "" {
			oldName, newName := namesInGitHeader(part)
			if oldName == "" || newName == "" || headers > 1 {
				firstLine, _, _ := strings.Cut(part, "\n")
				return nil, fmt.Errorf("the part that starts %.80q is in no known form", firstLine)
			}
			files = []*diff.FileDiff{{OrigName: unquoted(oldName), NewName: unquoted(newName)}}
		}
		all = append(all, files...)
	}
	if all == nil {
		return nil, errors.New("it names no file")
	}
	return all, nil
}

// namesInGitHeader reads the lines that git puts before a file's hunks.
func namesInGitHeader(part string) (oldName, newName string) {
	field := func(label string) string {
		_, rest, _ := strings.Cut("\n"+part, "\n"+label+" ")
		value, _, _ := strings.Cut(rest, "\n")
		return value
	}
	oldName = field("rename from")
	// With no rename, the line is "a/NAME b/NAME". NAME may hold spaces, but the halves are of one length.
	both := field("diff --git")
	middle := len(both) / 2
	if oldName == "" && len(both)%2 == 1 && both[middle] == ' ' {
		return both[:middle], both[middle+1:]
	}
	return oldName, field("rename to")
}

func unquoted(name string) string {
	plain, _ := strconv.Unquote(name) // git quotes only unusual names
	return cmp.Or(plain, name)
}

// diffNames lists the old and the new name in a file's diff, without a prefix such as a/ or b/.
func diffNames(f *diff.FileDiff, exists func(string) bool) (names []string) {
	oldTop, oldRest, _ := strings.Cut(f.OrigName, "/")
	newTop, newRest, _ := strings.Cut(f.NewName, "/")
	// `diff -ru old new` has the names of its two folders as prefixes.
	prefixed := oldTop == "a" && newTop == "b" || oldTop != newTop && oldRest == newRest && !exists(f.NewName)
	for _, name := range []string{f.OrigName, f.NewName} {
		top, rest, nested := strings.Cut(name, "/")
		if nested && top != "" && (prefixed || len(top) == 1 && !exists(top)) {
			name = rest
		}
		if name != "" && name != "/dev/null" {
			names = appendNew(names, path.Clean(name))
		}
	}
	return names
}

// otherVersions returns a text as it is on the other side of a diff. The diff may
// have been applied to the text or not, so it can fit both ways, or neither.
func otherVersions(text string, hunks []*diff.Hunk) (versions []string) {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for _, backwards := range []bool{true, false} {
		if version, fits := apply(lines, hunks, backwards); fits {
			versions = append(versions, version)
		}
	}
	return versions
}

// apply applies the hunks to the lines. Each must fit just where it says.
func apply(lines []string, hunks []*diff.Hunk, backwards bool) (text string, fits bool) {
	var out []string
	done := 0
	for _, h := range hunks {
		from, to := sides(h)
		start := int(h.OrigStartLine) - 1
		if backwards {
			from, to = to, from
			start = int(h.NewStartLine) - 1
		}
		end := start + len(from)
		if from == nil || start < done || end > len(lines) || !slices.Equal(lines[start:end], from) {
			return "", false
		}
		out = append(out, lines[done:start]...)
		out = append(out, to...)
		done = end
	}
	return strings.Join(append(out, lines[done:]...), "\n"), true
}

// sides returns the lines of a hunk before and after the change, each with the context.
func sides(h *diff.Hunk) (before, after []string) {
	for line := range strings.Lines(string(h.Body)) {
		text := strings.TrimSuffix(line[1:], "\n")
		isContext := line[0] == ' ' || line == "\n" // an editor may have trimmed the space
		if isContext || line[0] == '-' {
			before = append(before, text)
		}
		if isContext || line[0] == '+' {
			after = append(after, text)
		}
	}
	return before, after
}
