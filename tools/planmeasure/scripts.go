package main

import (
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/claims"
)

// In Python and JavaScript, a function is found only if its body starts on a line of its own.

func pythonFunctions(file, source string) (found []function, _ error) {
	tokens, err := claims.Tokens(file, source)
	lines := strings.SplitAfter(source, "\n")
	for i, t := range tokens {
		if !t.IsWord || t.Text != "def" {
			continue
		}
		colon := nextOutsideBrackets(tokens, i, func(n int) bool { return tokens[n].Text == ":" })
		if !endsLine(tokens, colon) {
			continue
		}
		fault := indentOf(lines[tokens[colon+1].Line-1]) + "raise RuntimeError('broken on purpose')\n"
		found = append(found, function{file, tokens[i+1].Text, offsetAfter(lines, tokens[colon].Line), fault})
	}
	return found, err
}

// scriptFunctions finds the functions and methods that have a name before their parameters.
func scriptFunctions(file, source string) (found []function, _ error) {
	tokens, err := claims.Tokens(file, source)
	lines := strings.SplitAfter(source, "\n")
	statements := strings.Fields("if for while switch catch function await async")
	for i := 0; i+1 < len(tokens); i++ {
		if !tokens[i].IsWord || tokens[i+1].Text != "(" || slices.Contains(statements, tokens[i].Text) {
			continue
		}
		after := nextOutsideBrackets(tokens, i+1, func(n int) bool { return n > i+1 })
		if after == len(tokens) || tokens[after].Text != "{" && tokens[after].Text != ":" {
			continue // it is a call
		}
		brace := nextOutsideBrackets(tokens, after, func(n int) bool {
			opensType := strings.Contains(":<|&,", tokens[n-1].Text)
			return tokens[n].Text == ";" || tokens[n].Text == "{" && !opensType
		})
		if endsLine(tokens, brace) && tokens[brace].Text == "{" {
			fault := indentOf(lines[tokens[i].Line-1]) + "  throw new Error('broken on purpose');\n"
			found = append(found, function{file, tokens[i].Text, offsetAfter(lines, tokens[brace].Line), fault})
		}
	}
	return found, err
}

// nextOutsideBrackets returns the place of the first token from start on that fits, and is in no
// bracket that opened since. With none, it returns the number of tokens.
func nextOutsideBrackets(tokens []claims.Token, start int, fits func(place int) bool) int {
	for n, depth := start, 0; n < len(tokens) && depth >= 0; n++ {
		switch t := tokens[n]; {
		case t.IsString:
		case depth == 0 && fits(n):
			return n
		case strings.Contains("([{", t.Text):
			depth++
		case strings.Contains(")]}", t.Text):
			depth--
		}
	}
	return len(tokens)
}

func endsLine(tokens []claims.Token, place int) bool {
	return place+1 < len(tokens) && tokens[place+1].Line > tokens[place].Line
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// offsetAfter returns the offset of the line that follows a line.
func offsetAfter(lines []string, line int) int { return len(strings.Join(lines[:line], "")) }
