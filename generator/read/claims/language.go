package claims

import (
	"path"
	"strings"
)

// language says how the files of one language are split into tokens, and where their tests are.
type language struct {
	lineComment string
	// blockComments is set where there are /* */ comments, and nests where one can hold another.
	blockComments, nests bool
	// quotes are the kinds of string, the longest opening first.
	quotes []quote
	// special reads what no table can describe, if that starts at the lexer's place, and reports whether it did.
	special func(*lexer) bool
	// inWords holds the characters of a name, beside letters, digits and "_".
	inWords string
	find    func(*finder)
}

// quote is a kind of string.
type quote struct {
	open, close string
	// raw says that a backslash is a character like any other.
	raw, multiline bool
	// doubled says that the closing mark stands for itself where it is written twice.
	doubled bool
	// hole opens code inside the string, up to the next "}".
	hole string
}

var (
	double       = quote{open: `"`, close: `"`}
	single       = quote{open: `'`, close: `'`}
	tripleDouble = quote{open: `"""`, close: `"""`, multiline: true}
	tripleSingle = quote{open: `'''`, close: `'''`, multiline: true}
	longDouble   = quote{open: `"`, close: `"`, multiline: true}
	longSingle   = quote{open: `'`, close: `'`, multiline: true}
	backtick     = quote{open: "`", close: "`", raw: true, multiline: true}
	scriptQuotes = []quote{double, single, {open: "`", close: "`", multiline: true, hole: "${"}}
)

var (
	golang = &language{
		lineComment: "//", blockComments: true, quotes: []quote{double, single, backtick}, find: findGo,
	}
	python = &language{
		lineComment: "#", quotes: []quote{tripleDouble, tripleSingle, double, single},
		special: (*lexer).pythonFormat, find: findPython,
	}
	javascript = &language{
		lineComment: "//", blockComments: true, quotes: scriptQuotes, inWords: "$",
		special: func(l *lexer) bool { return l.regularExpression() || l.markup() }, find: findScript,
	}
	// In a .ts file, <T> is a type and never markup.
	typescript = &language{
		lineComment: "//", blockComments: true, quotes: scriptQuotes, inWords: "$",
		special: (*lexer).regularExpression, find: findScript,
	}
	java = &language{
		lineComment: "//", blockComments: true, quotes: []quote{tripleDouble, double, single}, inWords: "$",
		find: findJava,
	}
	kotlin = &language{
		lineComment: "//", blockComments: true, nests: true, special: (*lexer).quotedName, find: findKotlin,
		quotes: []quote{
			{open: `"""`, close: `"""`, raw: true, multiline: true, hole: "${"}, {open: `"`, close: `"`, hole: "${"}, single,
		},
	}
	cpp = &language{
		lineComment: "//", blockComments: true, quotes: []quote{double, single},
		special: func(l *lexer) bool { return l.directive() || l.cppRaw() || l.cppNumber() }, find: findCpp,
	}
	csharp = &language{
		lineComment: "//", blockComments: true, quotes: []quote{single},
		special: func(l *lexer) bool { return l.directive() || l.csharpString() }, find: findCsharp,
	}
	rust = &language{
		lineComment: "//", blockComments: true, nests: true, quotes: []quote{longDouble, single},
		special: func(l *lexer) bool { return l.rustRaw() || l.lifetime() }, find: findRust,
	}
	rlang = &language{
		lineComment: "#", quotes: []quote{longDouble, longSingle}, inWords: ".",
		special: func(l *lexer) bool { return l.rRaw() || l.quotedName() }, find: findR,
	}
)

// languageOf returns the language of a file, or nil.
func languageOf(file string) *language {
	switch strings.ToLower(path.Ext(file)) {
	case ".go":
		return golang
	case ".py":
		return python
	case ".js", ".jsx", ".mjs", ".cjs", ".tsx":
		return javascript
	case ".ts", ".mts", ".cts":
		return typescript
	case ".java":
		return java
	case ".kt", ".kts":
		return kotlin
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx":
		return cpp
	case ".cs":
		return csharp
	case ".rs":
		return rust
	case ".r":
		return rlang
	}
	return nil
}
