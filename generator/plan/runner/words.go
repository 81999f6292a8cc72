package runner

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// word is a program's name or an argument, with its place in a command line.
type word struct {
	// text has no quotes. A part that only the shell knows, such as a variable, reads as unknownPart.
	text       string
	start, end int
}

const unknownPart = "$"

func (w word) isFlag() bool { return strings.HasPrefix(w.text, "-") }

// flag is the name of a flag, without its value.
func (w word) flag() string {
	name, _, _ := strings.Cut(w.text, "=")
	return name
}

// program is the word as the name of a program, with no folder and no extension of Windows.
func (w word) program() string {
	name := w.text[strings.LastIndexAny(w.text, `/\`)+1:]
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

// callsIn lists the commands of a shell line in order, each as its words. It is nil
// for a line that cannot be parsed.
func callsIn(line string) (calls [][]word) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		call, isCall := n.(*syntax.CallExpr)
		if !isCall {
			return true
		}
		var words []word
		for _, arg := range call.Args {
			words = append(words, word{textOf(arg.Parts), int(arg.Pos().Offset()), int(arg.End().Offset())})
		}
		if words != nil {
			calls = append(calls, words)
		}
		return false // a command inside a word only gives that word its text
	})
	return calls
}

func textOf(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(textOf(part.Parts))
		default:
			text.WriteString(unknownPart)
		}
	}
	return text.String()
}
