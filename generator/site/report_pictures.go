package site

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"html"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/site/linkcheck"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// maxPictures is the most bytes of pictures in a report. A browser cannot open a much larger page.
const maxPictures = 256 << 20

// embedder puts the pictures inside the report.
type embedder struct {
	site *Site
	// embedded counts the bytes of the pictures so far.
	embedded int
}

// copy writes a part of the report, in which each src that names a picture of the site becomes
// its data. A user's text has its quotes escaped, and so holds no src.
func (e *embedder) copy(out *bufio.Writer, part []byte) {
	const src = ` src="`
	for {
		before, after, found := bytes.Cut(part, []byte(src))
		_, _ = out.Write(before) // out keeps its first error for Flush
		if !found {
			return
		}
		url, _, _ := bytes.Cut(after, []byte(`"`))
		_, _ = out.WriteString(src + e.dataURL(string(url)))
		part = after[len(url):]
	}
}

// dataURL returns the data of the picture at a URL, or else the URL.
func (e *embedder) dataURL(url string) string {
	name := linkcheck.Unescape(html.UnescapeString(url))
	file := e.site.files[name]
	if file == nil || !project.IsImage(name) {
		return url
	}
	data := file.data
	var err error
	if data == nil && e.embedded <= maxPictures {
		data, err = textfile.Bytes(e.site.p.FS, file.from)
	}
	e.embedded += len(data)
	switch {
	case err != nil:
		e.site.unreadable(file.from, err)
	case e.embedded > maxPictures:
		var diags trace.Diagnostics
		diags.Warnf("left-out", file.from, 0, "the report has reached its limit of %d MiB of pictures, "+
			"so it only names this one; a bundle's site has them all", maxPictures>>20)
		e.site.report(diags)
	default:
		return "data:" + mediaType(name) + ";base64," + base64.StdEncoding.EncodeToString(data)
	}
	return "data:,"
}

// mediaType does not ask the system, so that every machine gives the same bytes.
func mediaType(picture string) string {
	return "image/" + strings.NewReplacer(".jpg", "jpeg", ".svg", "svg+xml", ".", "").Replace(extOf(picture))
}
