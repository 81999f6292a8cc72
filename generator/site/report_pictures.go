package site

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"html"
	"io"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/site/linkcheck"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// maxPictures is the most bytes of pictures in a report. A browser cannot open a much larger page.
const maxPictures = 256 << 20

// reportWriter takes the report from Hugo, and writes it with its pictures inside.
type reportWriter struct {
	site *Site
	out  io.Writer
	// embedded counts the bytes of the pictures so far.
	embedded int
}

// put writes the report, in which each src that names a picture of the site becomes its data.
// A user's text has its quotes escaped, and so holds no src.
func (w *reportWriter) put(name string, page []byte) error {
	if name != reportPage {
		return nil // a template has published a resource, which the report does not need
	}
	const src = ` src="`
	out := bufio.NewWriter(w.out)
	for {
		before, after, found := bytes.Cut(page, []byte(src))
		_, _ = out.Write(before) // out keeps its first error for Flush
		if !found {
			return out.Flush()
		}
		url, _, _ := bytes.Cut(after, []byte(`"`))
		_, _ = out.WriteString(src + w.dataURL(string(url)))
		page = after[len(url):]
	}
}

// dataURL returns the data of the picture at a URL, or else the URL.
func (w *reportWriter) dataURL(url string) string {
	name := linkcheck.Unescape(html.UnescapeString(url))
	file := w.site.files[name]
	if file == nil || !project.IsImage(name) {
		return url
	}
	data := file.data
	var err error
	if data == nil && w.embedded <= maxPictures {
		data, err = textfile.Bytes(w.site.p.FS, file.from)
	}
	w.embedded += len(data)
	switch {
	case err != nil:
		w.site.unreadable(file.from, err)
	case w.embedded > maxPictures:
		var diags trace.Diagnostics
		diags.Warnf("left-out", file.from, 0, "the report has reached its limit of %d MiB of pictures, "+
			"so it only names this one; a bundle's site has them all", maxPictures>>20)
		w.site.report(diags)
	default:
		return "data:" + mediaType(name) + ";base64," + base64.StdEncoding.EncodeToString(data)
	}
	return "data:,"
}

// mediaType does not ask the system, so that every machine gives the same bytes.
func mediaType(picture string) string {
	return "image/" + strings.NewReplacer(".jpg", "jpeg", ".svg", "svg+xml", ".", "").Replace(extOf(picture))
}
