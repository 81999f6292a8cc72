package report

import (
	"path"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"
)

// maxRawFailure is how much of a failure's text is looked at, before its colour codes are removed.
const maxRawFailure = 4 * MaxFailure

// colourCodes also matches them as XML writers spell the escape character, which
// XML cannot hold.
var colourCodes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|(?:#x1B|\x{FFFD}|&#27;)\[[0-9;]*m`)
})

// plain removes colour codes, and control characters other than tab and newline.
func plain(s string) string {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c >= 0x7f {
			return strings.TrimSpace(scrub(s))
		}
	}
	return strings.TrimSpace(s)
}

func scrub(s string) string {
	if strings.Contains(s, "\x1b") || strings.Contains(s, "#x1B[") || strings.Contains(s, "&#27;[") || strings.Contains(s, "\uFFFD[") {
		s = colourCodes().ReplaceAllString(s, "")
	}
	s = strings.ReplaceAll(s, "\r\n", "\n")
	return strings.Map(func(r rune) rune {
		if r == '\r' {
			return '\n'
		}
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, s)
}

// failureText is plain text of at most MaxFailure bytes.
func failureText(s string) string {
	if s == "" {
		return ""
	}
	s = strings.TrimSpace(scrub(s[:min(len(s), maxRawFailure)]))
	if len(s) <= MaxFailure {
		return s
	}
	end := MaxFailure - len("…")
	for !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + "…"
}

// paragraphs joins texts, less those that are empty or that the next one repeats,
// as a stack trace repeats its message.
func paragraphs(texts ...string) string {
	var joined string
	for i, text := range texts {
		text = strings.TrimSpace(text[:min(len(text), maxRawFailure)])
		switch {
		case text == "" || len(joined) > maxRawFailure || i+1 < len(texts) && strings.Contains(texts[i+1], text):
		case joined == "":
			joined = text
		default:
			joined += "\n" + text
		}
	}
	return joined
}

// slashed spells a path or a file URL with forward slashes.
func slashed(file string) string {
	if file == "" {
		return ""
	}
	file = strings.ReplaceAll(plain(file), `\`, "/")
	file = strings.TrimPrefix(strings.TrimPrefix(file, "file:"), "classpath:")
	file = path.Clean(file)
	if len(file) > 2 && file[0] == '/' && file[2] == ':' {
		file = file[1:]
	}
	if len(file) > 1 && file[1] == ':' {
		file = strings.ToUpper(file[:1]) + file[1:]
	}
	return file
}

// isScript reports whether a name ends as that of a JavaScript or TypeScript file.
func isScript(name string) bool {
	switch path.Ext(name) {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte":
		return true
	}
	return false
}

// isFile reports whether a class or suite name is the path of a source file.
func isFile(name string) bool {
	if isScript(name) {
		// A group may well be called "Chart.js" or "works in Node.js".
		return strings.ContainsAny(name, `/\`) && !strings.Contains(name, " ") ||
			strings.Contains(name, ".test.") || strings.Contains(name, ".spec.") || strings.Contains(name, ".cy.")
	}
	switch path.Ext(name) {
	case ".py", ".rb", ".php", ".R", ".feature", ".bats", ".dart", ".exs", ".cc", ".cpp", ".rs", ".lua":
		return strings.ContainsAny(name, `/\`) || !strings.Contains(name, " ")
	}
	return false
}

// split returns the groups and own title that sep joins in title, or nil.
func split(title, sep string) []string {
	if !strings.Contains(title, sep) {
		return nil
	}
	return strings.Split(title, sep)
}

// span is a count of some unit as a duration, or 0 where it makes no sense.
func span[N ~float64](count N, unit time.Duration) time.Duration {
	if d := float64(count) * float64(unit); d > 0 && d < 1<<62 {
		return time.Duration(d)
	}
	return 0
}
