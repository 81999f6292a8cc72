package site

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/net/html"

	"github.com/provedby/provedby/generator/site/linkcheck"
	"github.com/provedby/provedby/internal/parallel"
)

// atTop has each path that leaves a kept release's site, with what it becomes at the top of the branch.
var atTop = map[string]string{
	listPath:   ReleasesFolder + "/" + homePage,
	sheetPath:  ReleasesFolder + "/" + latestSheet,
	latestPath: homePage,
}

// CopyForTop copies the site of a release from the folder kept to the new folder top, as the
// top of the branch needs it: with no notice, and with its links to the other releases moved.
// That takes a fraction of the time of a second build.
func CopyForTop(release Release, kept, top string) error {
	if err := os.CopyFS(top, os.DirFS(kept)); err != nil {
		return err
	}
	var pages []string
	err := fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && linkcheck.IsPage(name) {
			pages = append(pages, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	return parallel.Try(len(pages), func(i int) error {
		file := filepath.Join(top, pages[i])
		page, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		page, err = pageForTop(pages[i], page, release.Key)
		if err != nil {
			return err
		}
		return os.WriteFile(file, page, 0o666)
	})
}

// pageForTop returns a page of a kept release for the top of the branch. All its other bytes stay as they are.
func pageForTop(name string, page []byte, key string) ([]byte, error) {
	moved := make([]byte, 0, len(page))
	var inNotice bool
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for {
		kind := tokens.Next()
		// The tokenizer changes its own copy of a tag as it reads it.
		raw := page[:len(tokens.Raw())]
		page = page[len(raw):]
		tag, _ := tokens.TagName()
		switch {
		case kind == html.ErrorToken && errors.Is(tokens.Err(), io.EOF):
			return append(moved, raw...), nil
		case kind == html.ErrorToken:
			return nil, tokens.Err()
		case inNotice:
			inNotice = kind != html.EndTagToken || string(tag) != "aside"
		case string(tag) == "aside" && attributeOf(tokens, "data-release") == key:
			inNotice = true
		case string(tag) == "a" || string(tag) == "link":
			moved = append(moved, linkForTop(name, raw, attributeOf(tokens, "href"))...)
		default:
			moved = append(moved, raw...)
		}
	}
}

// linkForTop returns a link's start tag, with its address moved if that leaves the site.
func linkForTop(page string, tag []byte, href string) []byte {
	to, leaves := atTop[path.Join(path.Dir(page), href)]
	if !leaves {
		return tag
	}
	return bytes.ReplaceAll(tag, []byte(href), []byte(urlOf(page, to)))
}

// attributeOf returns an attribute of the tag that was read last, or "".
func attributeOf(tokens *html.Tokenizer, name string) string {
	for {
		key, value, more := tokens.TagAttr()
		if string(key) == name {
			return string(value)
		}
		if !more {
			return ""
		}
	}
}
