package claims

import "errors"

// Token is a word, a string or one mark of a source file.
type Token struct {
	// Text is that of a string as it is written, less its quotes, and with Hole for each piece of code in it.
	Text             string
	IsWord, IsString bool
	// Line is the line on which it starts.
	Line int
}

// Hole stands, in a string, for text that only a run knows.
const Hole = wildcard

// Tokens splits the text of a source file, and leaves its comments out. The file's name gives the language.
func Tokens(file, text string) ([]Token, error) {
	lang := languageOf(file)
	if lang == nil {
		return nil, errors.New("its language is unknown")
	}
	var l lexer
	err := l.lex(lang, text)
	tokens := make([]Token, len(l.tokens))
	for i, t := range l.tokens {
		tokens[i] = Token{Text: t.text, IsWord: t.kind == word, IsString: t.kind == literal, Line: int(t.line)}
	}
	return tokens, err
}
