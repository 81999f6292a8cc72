package audit_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/provedby/provedby/generator/audit"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/internal/gittest"
)

// files maps the names in a folder or a zip to their content.
type files map[string]string

func readArchive(t *testing.T, name string) files {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	must(t, err)
	all := files{}
	for _, f := range archive.Files {
		all[f.Name] = strings.ReplaceAll(string(f.Data), "\r\n", "\n")
	}
	return all
}

// openShop opens a project in a new place, with its matrices in another checkout and a given report.
func openShop(t *testing.T) *project.Project {
	t.Helper()
	top := t.TempDir()
	gittest.Write(t, top, readArchive(t, "shop.txtar"))
	dir := filepath.Join(top, "shop")
	reports, err := report.Load(dir, []string{filepath.Join(top, "junit.xml")})
	must(t, err)
	p, err := project.Open(dir, project.Options{Matrices: filepath.Join(top, "specs"), Reports: reports})
	must(t, err)
	return p
}

func bundleShop(t *testing.T, opts audit.Options) (file, digest string) {
	t.Helper()
	file = filepath.Join(t.TempDir(), "bundle.zip")
	digest, _, err := audit.Bundle(t.Context(), openShop(t), opts, file)
	must(t, err)
	return file, digest
}

func unzip(t *testing.T, file string) files {
	t.Helper()
	archive, err := zip.OpenReader(file)
	must(t, err)
	all := files{}
	for _, f := range archive.File {
		data, err := fs.ReadFile(archive, f.Name)
		must(t, err)
		all[f.Name] = string(data)
	}
	must(t, archive.Close())
	return all
}

// rezip packs the files, and lets more add entries after them.
func rezip(t *testing.T, all files, more func(*zip.Writer)) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		w, err := archive.Create(name)
		must(t, err)
		_, err = w.Write([]byte(all[name]))
		must(t, err)
	}
	if more != nil {
		more(archive)
	}
	file := filepath.Join(t.TempDir(), "again.zip")
	must(t, errors.Join(archive.Close(), os.WriteFile(file, out.Bytes(), 0o666)))
	return file
}

func (all files) manifest() (text string) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if name != "SHA256SUMS" {
			text += fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(all[name])), name)
		}
	}
	return text
}

// problems returns what Verify finds, as "kind file, kind file".
func problems(t *testing.T, file, digest string) string {
	t.Helper()
	v, err := audit.Verify(t.Context(), file, digest)
	must(t, err)
	var found []string
	for _, p := range v.Problems {
		found = append(found, p.Kind+" "+strings.TrimPrefix(p.File, file))
	}
	if v.Intact != (len(found) == 0) {
		t.Errorf("Intact = %v beside the problems %q", v.Intact, found)
	}
	return strings.TrimSpace(strings.Join(slices.Compact(found), ", "))
}

func TestABundleHoldsItsInputsAndNothingElse(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-007, PB-AUDIT-008, PB-AUDIT-009")
	file, digest := bundleShop(t, audit.Options{})
	data, err := os.ReadFile(file)
	_, elsewhere := bundleShop(t, audit.Options{})
	if digest != fmt.Sprintf("%x", sha256.Sum256(data)) || digest != elsewhere {
		t.Errorf("the digest %s is not the file's (%v), or is %s in another folder", digest, err, elsewhere)
	}
	all := unzip(t, file)
	if all["SHA256SUMS"] != all.manifest() {
		t.Errorf("the manifest is\n%s\nwant\n%s", all["SHA256SUMS"], all.manifest())
	}
	isNoInput := func(name string) bool { return !strings.HasPrefix(name, "inputs/") }
	inputs := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), isNoInput)
	if diff := cmp.Diff(inputs, []string{
		"inputs/matrices/app.md", "inputs/project/docs/accepted.json", "inputs/project/docs/app-coverage.md",
		"inputs/project/docs/evidence/app/R-4-page.svg", "inputs/project/docs/evidence/app/evidence.json",
		"inputs/project/docs/guides/app.md",
		"inputs/project/docs/waivers.md", "inputs/project/provedby.yaml", "inputs/reports/1.json",
	}); diff != "" {
		t.Error(diff)
	}
	whole := fmt.Sprint(all)
	if strings.Contains(whole, "SECRET") {
		t.Error("the bundle holds a secret")
	}
	file, _ = bundleShop(t, audit.Options{FailureText: true})
	whole = fmt.Sprint(unzip(t, file))
	if rest := strings.ReplaceAll(whole, "FAILURE-SECRET", ""); rest == whole || strings.Contains(rest, "SECRET") {
		t.Error("with failure text, the bundle lacks it, or holds another secret")
	}
}

func TestVerify(t *testing.T) {
	file, digest := bundleShop(t, audit.Options{})
	original := unzip(t, file)
	replace := func(name, old, text string) func(files) {
		return func(all files) { all[name] = strings.ReplaceAll(all[name], old, text) }
	}
	const page = "site/app/evidence.html"
	for _, tt := range []struct {
		name string
		edit func(files)
		// resealed says that the manifest is written again after the edit.
		resealed bool
		want     string
	}{
		{"PB-AUDIT-010: packed again with its folders", func(all files) { all["site/"] = "" }, false, ""},
		{"PB-AUDIT-010: one of each", func(all files) {
			all["site/index.html"] += " "
			all["../extra"] = ""
			delete(all, "README.txt")
		}, false, "added ../extra, missing README.txt, changed site/index.html"},
		{"PB-AUDIT-010: no manifest", func(all files) { delete(all, "SHA256SUMS") }, false, "missing SHA256SUMS"},
		{"PB-AUDIT-010: an empty manifest", func(all files) { all["SHA256SUMS"] = "" }, false, "changed SHA256SUMS"},
		{"PB-AUDIT-011: a page claims more", replace(page, "failing", "verified"), true, "verdict " + page},
		{"PB-AUDIT-028: the report claims more", replace("report.html", "failing", "verified"), true, "verdict report.html"},
		{"PB-AUDIT-011: a page hides a row", replace(page, "R-2", "R-0"), true, "verdict " + page},
		{
			"PB-AUDIT-011: the matrix claims more", replace("requirements.csv", ",failing,", ",verified,"), true,
			"verdict requirements.csv",
		},
		{
			"PB-AUDIT-011: the matrix has another text", replace("requirements.csv", "It adds", "It flies"), true,
			"verdict requirements.csv",
		},
		{
			"PB-AUDIT-011: an input is edited", replace("inputs/reports/1.json", `"fail"`, `"pass"`), true,
			"verdict bundle.json, verdict requirements.csv, verdict tests.csv, verdict report.html, verdict " + page,
		},
		{"PB-AUDIT-011: the list of tests claims more", replace("tests.csv", ",fail,", ",pass,"), true, "verdict tests.csv"},
		{
			"PB-AUDIT-011: an input is taken out", func(all files) { delete(all, "inputs/matrices/app.md") }, true,
			"inputs inputs/project",
		},
		{"PB-AUDIT-011: the recipe is taken out", func(all files) { delete(all, "bundle.json") }, true, "inputs bundle.json"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			all := maps.Clone(original)
			tt.edit(all)
			if tt.resealed {
				all["SHA256SUMS"] = all.manifest()
			}
			if got := problems(t, rezip(t, all, nil), ""); got != tt.want {
				t.Errorf("the problems are %q, want %q", got, tt.want)
			}
		})
	}
	t.Run("PB-AUDIT-010: a name is there twice", func(t *testing.T) {
		twice := rezip(t, original, func(w *zip.Writer) {
			_, err := w.Create("site/index.html")
			must(t, err)
		})
		if got, want := problems(t, twice, ""), "added site/index.html"; got != want {
			t.Errorf("the problems are %q, want %q", got, want)
		}
	})
	t.Run("PB-AUDIT-012: only the digest tells a copy that agrees with itself", func(t *testing.T) {
		same := problems(t, file, "sha256:"+strings.ToUpper(digest))
		other := problems(t, rezip(t, original, nil), digest)
		if same != "" || other != "digest" {
			t.Errorf("the problems are %q and %q, want none and digest", same, other)
		}
	})
}

func TestVerifyRefuses(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-013")
	huge := func(w *zip.Writer) {
		_, err := w.CreateRaw(&zip.FileHeader{Name: "huge", Method: zip.Deflate, UncompressedSize64: 1 << 30})
		must(t, err)
	}
	for want, file := range map[string]string{
		"is no bundle":            rezip(t, files{"a.txt": "a"}, nil),
		"unpacks to over 256 MiB": rezip(t, files{"SHA256SUMS": ""}, huge),
		"upgrade provedby":        rezip(t, files{"bundle.json": `{"format": 99}`}, nil),
		"this is no file":         t.TempDir(),
	} {
		if _, err := audit.Verify(t.Context(), file, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestABundleOfTheFirstFormatVerifies(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-015")
	if got := problems(t, rezip(t, readArchive(t, "format1.txtar"), nil), ""); got != "" {
		t.Errorf("the problems are %q, want none", got)
	}
}

func TestAnOlderBundleListsTheVerdictsThatDiffer(t *testing.T) {
	t.Attr("requirement", "PB-AUDIT-017")
	older := func(name, old, text string) string {
		all := readArchive(t, "format1.txtar")
		all[name] = strings.Replace(all[name], old, text, 1)
		all["SHA256SUMS"] = all.manifest()
		return rezip(t, all, nil)
	}
	// The first format did not hold a chain against its results file.
	const set = "inputs/project/docs/evidence/app/evidence.json"
	v, err := audit.Verify(t.Context(), older(set, `"own": 1`, `"ardFile": "gone.json"`), "")
	must(t, err)
	want := &audit.Older{Format: 1, Differences: []audit.Difference{{ID: "R-4", Shown: "verified", Today: "suspect"}}}
	if diff := cmp.Diff(v.Older, want); diff != "" || !v.Intact {
		t.Errorf("the problems are %v; (-got +want)\n%s", v.Problems, diff)
	}

	v, err = audit.Verify(t.Context(), older("inputs/matrices/app.md", "| R-5", "<<<<<<< HEAD\n| R-5"), "")
	must(t, err)
	if !v.Intact || !strings.Contains(v.Older.Unread, "conflict") {
		t.Errorf("inputs that today's rules refuse give %v and %q", v.Problems, v.Older.Unread)
	}

	const page = "site/app/evidence.html"
	if got, want := problems(t, older(page, "failing", "verified"), ""), "verdict "+page; got != want {
		t.Errorf("a page that claims more gives %q, want %q", got, want)
	}
}
