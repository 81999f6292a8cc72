package site

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/site/linkcheck"
	"github.com/provedby/provedby/internal/textfile"
)

// staticFile is a file of the site that is not rendered.
type staticFile struct {
	// from is the project's file that it is made from. It is a copy, unless it has data.
	from string
	data []byte
	// join stands for data in a file that is too large to hold. It can be called once.
	join func() (io.ReadCloser, error)
}

// addFile publishes a file, once however many pages link it.
func (s *Site) addFile(name, from string, data []byte) {
	if s.isPlanned {
		return // a view is being remade
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if have := s.files[name]; have != nil && have.from != from {
		// The two are put in order, since either may come first.
		s.diags.Errorf("clash", max(have.from, from), 0,
			"this file and %s would both be published as %s; rename one", min(have.from, from), name)
	}
	s.files[name] = &staticFile{from: from, data: data}
}

// publishAsIs publishes a file of the project, and returns its path in the site,
// or "" if it is left out.
func (s *Site) publishAsIs(name, file string) string {
	if !s.gatherer.Admits(file) {
		return ""
	}
	s.addFile(name, file, nil)
	return name
}

// publishFile is publishInert for a file that has no place of its own in the site.
func (s *Site) publishFile(file string) string { return s.publishInert("files/"+file, file) }

// inert lists the kinds of file that run no script when a browser opens them.
var inert = strings.Fields(`.png .jpg .jpeg .gif .webp .avif .pdf .rtf .csv .tsv .txt .log .md .json .yaml .yml
	.zip .gz .xlsx .docx .pptx .mp4 .webm .mov .rds .xpt .parquet`)

// publishInert publishes a file that a test or a tool wrote, so that it cannot
// run script in the site's origin, and returns its path in the site, or "" if it
// is left out. A static host sets no headers, so HTML goes into a sandboxed
// frame, SVG into an image, and any unknown kind is served as text.
func (s *Site) publishInert(name, file string) string {
	ext := extOf(name)
	switch {
	case !s.gatherer.Admits(file):
		return ""
	case slices.Contains(inert, ext):
		return s.publishAsIs(name, file)
	case ext != ".svg" && !linkcheck.IsPage(name):
		return s.publishAsIs(name+".txt", file)
	}
	data, err := textfile.Bytes(s.p.FS, file)
	switch {
	case err != nil:
		s.unreadable(file, err)
	case ext == ".svg":
		s.addFile(name, file, inertSVG(data))
	default:
		name = pageName(name)
		title := path.Base(file)
		original := urlOf(name, s.publishAsIs(name+".txt", file))
		s.addPage(name, page{layout: "artifact", title: title, view: artifactView{title, validText(data), original}})
	}
	return name
}

var unsafeInPage = regexp.MustCompile(`[^A-Za-z0-9./_-]`)

// pageName gives an HTML artifact a path that Hugo publishes as it stands. A path
// that has to change gets a hash, so that two artifacts stay apart.
func pageName(name string) string {
	stem := unsafeInPage.ReplaceAllString(strings.TrimSuffix(name, ".html"), "_")
	if stem+".html" != name {
		stem += "-" + viewKey(name)[:6]
	}
	return stem + ".html"
}

// inertSVG wraps a drawing in one of the same size that shows it as an image,
// where no script runs.
func inertSVG(drawing []byte) []byte {
	var root struct {
		Width   string `xml:"width,attr"`
		Height  string `xml:"height,attr"`
		ViewBox string `xml:"viewBox,attr"`
	}
	_ = xml.Unmarshal(drawing, &root) // with no size, the image fills its frame
	var out bytes.Buffer
	out.WriteString(`<svg xmlns="http://www.w3.org/2000/svg"`)
	box := strings.Fields(strings.ReplaceAll(root.ViewBox, ",", " "))
	if len(box) == 4 {
		root.ViewBox = "0 0 " + box[2] + " " + box[3]
	}
	attribute := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&out, ` %s="%s"`, name, html.EscapeString(value))
		}
	}
	attribute("width", root.Width)
	attribute("height", root.Height)
	attribute("viewBox", root.ViewBox)
	fmt.Fprintf(&out, `><image width="100%%" height="100%%" href="data:image/svg+xml;base64,%s"/></svg>`,
		base64.StdEncoding.EncodeToString(drawing))
	return out.Bytes()
}

func (s *Site) unreadable(file string, err error) {
	s.errorf("unreadable", file, 0, "%v; keep the file itself in the project, not a link to it", err)
}

// isFile reports whether the project has a regular file of that name.
func (s *Site) isFile(name string) bool {
	info, err := fs.Stat(s.p.FS, name)
	return err == nil && info.Mode().IsRegular()
}

func extOf(name string) string     { return strings.ToLower(path.Ext(name)) }
func trimExt(name string) string   { return strings.TrimSuffix(name, path.Ext(name)) }
func isMarkdown(name string) bool  { return extOf(name) == ".md" || extOf(name) == ".markdown" }
func validText(data []byte) string { return strings.ToValidUTF8(string(data), "\uFFFD") }
