package source

import (
	"io/fs"
	"strings"

	"github.com/provedby/provedby/internal/textfile"
)

// MentionsInData lists the values of a YAML or JSON file that declares nothing. One that is
// an ID of a known family shows that the file was meant to, but has other keys.
func MentionsInData(fsys fs.FS, name string) (mentions Mentions) {
	if !hasExtension(".json", ".yml", ".yaml")(fsys, name) {
		return nil
	}
	data, _ := textfile.Read(fsys, name) // reading it as a source has reported any fault
	number := 0
	for line := range strings.Lines(string(data)) {
		number++
		for value := range strings.FieldsFuncSeq(line, func(c rune) bool { return strings.ContainsRune(`:,"'{}[]`, c) }) {
			value = strings.Trim(value, "- \t\r\n")
			if hasDigit(value) && hasLetter(value) && validID(value) {
				mentions = append(mentions, mention{text: value, line: number, what: "this value"})
			}
		}
	}
	return mentions
}
