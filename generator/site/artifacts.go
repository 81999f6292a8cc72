package site

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/site/linkcheck"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// inert lists the kinds of file that run no script when a browser opens them.
var inert = strings.Fields(`.png .jpg .jpeg .gif .webp .avif .pdf .rtf .csv .tsv .txt .log .md .json .yaml .yml
	.zip .gz .xlsx .docx .pptx .mp4 .webm .mov .rds .xpt .parquet`)

// publishInert publishes a file that a test or a tool wrote, so that it cannot
// run script in the site's origin, and returns its path in the site, or "" if it
// is left out. A static host sets no headers, so HTML goes into a sandboxed
// frame, SVG into an image, and any unknown kind is served as text.
func (s *Site) publishInert(name, file string) string {
	if !s.gatherer.Admits(file) {
		return ""
	}
	ext := strings.ToLower(path.Ext(name))
	if slices.Contains(inert, ext) {
		return s.copyFile(name, file)
	}
	if ext != ".svg" && !linkcheck.IsPage(name) {
		return s.copyFile(name+".txt", file)
	}
	data, err := textfile.Bytes(s.p.FS, file)
	switch {
	case err != nil:
		s.errorf("unreadable", file, 0, "%v; keep the file itself in the project, not a link to it", err)
	case ext == ".svg":
		s.addFile(name, source{name: file, data: [][]byte{inertSVG(data)}})
	default:
		name = pageName(name)
		original := urlOf(name, s.copyFile(name+".txt", file))
		s.addPage(name, page{Layout: "artifact", Title: path.Base(file), view: artifactView{path.Base(file), strings.ToValidUTF8(string(data), "\uFFFD"), original}})
	}
	return name
}

var unsafeInPage = regexp.MustCompile(`[^A-Za-z0-9./_-]`)

// pageName gives an HTML artifact a path that Hugo publishes as it stands.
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
	if box := strings.Fields(strings.ReplaceAll(root.ViewBox, ",", " ")); len(box) == 4 {
		root.ViewBox = "0 0 " + box[2] + " " + box[3]
	}
	for _, attr := range [][2]string{{"width", root.Width}, {"height", root.Height}, {"viewBox", root.ViewBox}} {
		if attr[1] != "" {
			fmt.Fprintf(&out, ` %s="%s"`, attr[0], html.EscapeString(attr[1]))
		}
	}
	fmt.Fprintf(&out, `><image width="100%%" height="100%%" href="data:image/svg+xml;base64,%s"/></svg>`, base64.StdEncoding.EncodeToString(drawing))
	return out.Bytes()
}

func artifactPath(a project.Artifact) string {
	return strings.TrimPrefix(a.Set, "_") + "/evidence/" + a.Name
}

// keepLinked takes a path of the site that a document links. If that is a file of
// an evidence folder, it publishes it, though no test may have it. It returns
// false if what belongs at the path is left out.
func (s *Site) keepLinked(name string) bool {
	module, rest, ok := strings.Cut(name, "/evidence/")
	if ok && s.p.Module(module) != nil {
		if file := s.p.ArtifactFile(project.Artifact{Set: module, Name: rest}); s.isFile(file) {
			return s.publishInert(name, file) != ""
		}
	}
	return !s.withheld[name] && !s.withheld[path.Join(name, "index.html")]
}

// artifact publishes a test's screenshot or other file, and returns its path in
// the site and in the project. The first is empty if it is missing or left out.
func (s *Site) artifact(t *trace.Test, name string) (published, file string) {
	a, found := s.p.FindArtifact(t, name)
	if file = s.p.ArtifactFile(a); !found {
		s.errorf("missing-screenshot", t.Origin, t.Line, "%s is missing, and the page %s would show it; restore the file, or run `provedby evidence`", file, EvidencePage(a.Set))
		return "", ""
	}
	return s.publishInert(artifactPath(a), file), file
}

// hero publishes a module's picture, and returns its URL from the site's root.
func (s *Site) hero(m *project.Module) string {
	file, found := s.p.Hero(m)
	switch {
	case file == "":
		return ""
	case !found:
		s.errorf("missing-screenshot", s.p.Registry.File, m.Line, "%s is missing, and index.html would show it for %s; restore the file, or name another hero", file, m.Name)
		return ""
	case m.HeroAsset != "":
		return escapePath(s.publishInert("assets/"+m.HeroAsset, file))
	default:
		return escapePath(s.publishInert(artifactPath(project.Artifact{Set: m.Name, Name: m.Hero}), file))
	}
}

// caption reads a screenshot's file name as words.
func caption(name, id string) string {
	words := strings.TrimPrefix(strings.TrimSuffix(path.Base(name), path.Ext(name)), id)
	return strings.TrimSpace(strings.NewReplacer("-", " ", "_", " ").Replace(words))
}

// The largest CSV artifact that is shown as a table.
const (
	maxTableBytes = 64 << 10
	maxTableRows  = 200
	maxTableWidth = 20
)

// smallTable reads a CSV artifact, or returns nil if it is too large or no table.
func (s *Site) smallTable(file string) [][]string {
	f, err := s.p.FS.Open(file)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(f, maxTableBytes+1))
	if err != nil || len(data) > maxTableBytes {
		return nil
	}
	var widest [][]string
	for _, comma := range ",;\t" {
		reader := csv.NewReader(strings.NewReader(strings.ToValidUTF8(strings.TrimPrefix(string(data), "\uFEFF"), "\uFFFD")))
		reader.Comma = comma
		if rows, err := reader.ReadAll(); err == nil && len(rows) > 0 && (widest == nil || len(rows[0]) > len(widest[0])) {
			widest = rows
		}
	}
	if widest == nil || len(widest) > maxTableRows+1 || len(widest[0]) > maxTableWidth {
		return nil
	}
	return widest
}

// chain draws the way from datasets to a document, or returns nil for one with no steps.
func (s *Site) chain(pagePath, of string, c *trace.Chain) *chainView {
	if c == nil {
		return nil
	}
	text := func(value *string) string {
		if value == nil {
			return ""
		}
		return *value
	}
	view := &chainView{Of: strings.TrimSpace(of + " " + text(c.Iteration))}
	var datasets []chainItemView
	for _, name := range c.Datasets {
		datasets = append(datasets, chainItemView{File: link{Text: name}, Hash: c.DatasetHashes[name]})
	}
	if datasets != nil {
		view.Steps = append(view.Steps, stepView{"Datasets", datasets})
	}
	for _, step := range [][3]string{
		{"Results", text(c.ResultsFile), text(c.ResultsHash)}, {"Display", text(c.DisplayFile), text(c.SpecHash)}, {"Document", c.DocumentFile},
	} {
		kind, file, hash := step[0], step[1], step[2]
		if file == "" {
			continue
		}
		item := chainItemView{File: link{Text: file}, Hash: hash, Check: "missing"}
		if s.isFile(file) && !strings.Contains("/"+file, "/.") {
			item.File.URL = s.documentURL(pagePath, file)
			item.Check = ""
			if kind == "Results" && hash != "" {
				item.Check = s.checkHash(file, hash)
			}
		}
		view.Steps = append(view.Steps, stepView{kind, []chainItemView{item}})
	}
	if view.Steps == nil {
		return nil
	}
	return view
}

func (s *Site) checkHash(file, want string) string {
	hash, err := s.p.Hash(file)
	if err != nil {
		return "missing"
	}
	if project.SameHash(want, hash) {
		return "matches"
	}
	return "differs"
}
