package linkcheck

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

// IsStyleSheet reports whether a file is CSS, by its name.
func IsStyleSheet(name string) bool { return strings.EqualFold(path.Ext(name), ".css") }

// ParseStyleSheet reads the links of a style sheet, which lead from the sheet's own path.
func ParseStyleSheet(sheet []byte) *Page {
	page := &Page{}
	page.setLinks(styleLinks(string(sheet)))
	return page
}

// styleLinks returns what CSS names in url() and after @import.
func styleLinks(style string) (links []string) {
	if !strings.ContainsAny(style, "(@") {
		return nil
	}
	tokens := css.NewLexer(parse.NewInputString(style))
	afterImport := false
	for {
		kind, text := tokens.Next()
		link := ""
		switch {
		case kind == css.ErrorToken:
			return links
		case kind == css.WhitespaceToken || kind == css.CommentToken:
			continue
		case kind == css.URLToken:
			_, inner, _ := strings.Cut(string(text), "(")
			link = unquote(strings.TrimSpace(strings.TrimSuffix(inner, ")")))
		case kind == css.StringToken && afterImport:
			link = unquote(string(text))
		}
		// url(#shade) names a part of whichever page uses the style.
		if link != "" && link[0] != '#' {
			links = append(links, link)
		}
		afterImport = kind == css.AtKeywordToken && strings.EqualFold(string(text), "@import")
	}
}

var cssEscape = regexp.MustCompile(`\\(?:[0-9a-fA-F]{1,6}\s?|.)`)

// unquote drops the quotes and the escapes of a CSS string.
func unquote(text string) string {
	return cssEscape.ReplaceAllStringFunc(strings.Trim(text, `"'`), func(escape string) string {
		if code, err := strconv.ParseInt(strings.TrimSpace(escape[1:]), 16, 32); err == nil {
			return string(rune(code))
		}
		return escape[1:]
	})
}
