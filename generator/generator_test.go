package generator

import (
	"bytes"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"github.com/provedby/provedby/internal/fixture"
)

// shop writes testdata/shop.txtar, with more files over it, to a new folder.
func shop(t *testing.T, more ...string) string {
	t.Helper()
	dir := fixture.Dir(t, append([]string{read(t, fixture.Repo("testdata/shop.txtar"))}, more...)...)
	writePicture(t, dir, "docs/evidence/cart/R-1-cart-view.png", 16)
	writePicture(t, dir, "docs/guides/cart/flow.png", 16)
	return dir
}

func writePicture(t *testing.T, dir, name string, width int) {
	t.Helper()
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, width, 10))))
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
	must(t, os.WriteFile(filepath.Join(dir, name), picture.Bytes(), 0o666))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, name ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(name...))
	must(t, err)
	return string(data)
}

// edit replaces text in a file of a project.
func edit(t *testing.T, dir, name, before, after string) {
	t.Helper()
	text := read(t, dir, name)
	if !strings.Contains(text, before) {
		t.Fatalf("%s lacks %q", name, before)
	}
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.Replace(text, before, after, 1)), 0o666))
}

func tryBuild(t *testing.T, dir string, opts Options) error {
	t.Helper()
	p, err := Load(dir, LoadOptions{})
	must(t, err)
	result, err := Build(t.Context(), p, opts)
	if err == nil && len(result.Warnings) > 0 {
		t.Errorf("Hugo warns: %v", result.Warnings)
	}
	return err
}

// build builds a project's site, and returns its folder.
func build(t *testing.T, dir string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "site")
	must(t, tryBuild(t, dir, Options{Out: out}))
	return out
}

// contents returns every file of a folder.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = read(t, dir, name)
		}
		return err
	}))
	return files
}

// checkPage asks a page for facts. A key is a CSS selector, with "@name" after
// it for an attribute. Its value is what all that it selects say, parted by "|".
func checkPage(t *testing.T, out, name string, facts map[string]string) {
	t.Helper()
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(read(t, out, name)))
	must(t, err)
	for query, want := range facts {
		selector, attribute, _ := strings.Cut(query, "@")
		got := strings.Join(doc.Find(selector).Map(func(_ int, s *goquery.Selection) string {
			if attribute != "" {
				return s.AttrOr(attribute, "")
			}
			return strings.Join(strings.Fields(s.Text()), " ")
		}), "|")
		if got != want {
			t.Errorf("%s: %s is %q, want %q", name, query, got, want)
		}
	}
}
