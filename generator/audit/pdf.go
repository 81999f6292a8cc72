package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/provedby/provedby/internal/atomicfile"
	"github.com/provedby/provedby/internal/chrome"
)

// PrintPDF has a browser print the page that write gives, and replaces out with the result.
func PrintPDF(ctx context.Context, browser chrome.Browser, write func(io.Writer) error, out string) (err error) {
	if err := os.MkdirAll(filepath.Dir(out), 0o777); err != nil {
		return err
	}
	// A browser from Snap or Flatpak sees the user's folders, and has a /tmp of its own.
	scratch, err := os.MkdirTemp(filepath.Dir(out), "provedby-print-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	var page bytes.Buffer
	if err := write(&page); err != nil {
		return err
	}
	pdf, err := browser.Print(ctx, page.Bytes(), scratch)
	if err != nil {
		return err
	}
	// No browser can number a contents list, so the first print tells the second where each part is.
	if style := pageNumbers(pdf); style != "" {
		page.WriteString(style)
		pdf, err = browser.Print(ctx, page.Bytes(), scratch)
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(out, pdf)
}

// pageNumbers returns a style that gives each link to one of our anchors the number of
// its page, as --page. It is empty for a PDF that is not written as Chromium writes one.
func pageNumbers(pdf []byte) string {
	pageObject := regexp.MustCompile(`\n(\d+) 0 obj\n<</Type /Page\n`)
	destination := regexp.MustCompile(`/(pb-[\w-]+) \[(\d+) 0 R /XYZ`)
	var pages []int
	for _, found := range pageObject.FindAllSubmatch(pdf, -1) {
		object, _ := strconv.Atoi(string(found[1])) // it is digits
		pages = append(pages, object)
	}
	slices.Sort(pages) // each page takes its object's number as it is begun
	var rules bytes.Buffer
	for _, found := range destination.FindAllSubmatch(pdf, -1) {
		object, _ := strconv.Atoi(string(found[2])) // it is digits
		if place, isPage := slices.BinarySearch(pages, object); isPage {
			fmt.Fprintf(&rules, `a[href="#%s"]{--page:"%d"}`, found[1], place+1)
		}
	}
	if rules.Len() == 0 {
		return ""
	}
	return "<style>" + rules.String() + "</style>"
}
