package store

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"
)

func open(tb testing.TB, path string) *Store {
	tb.Helper()
	s, err := Open(tb.Context(), path)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = s.Close() })
	return s
}

func TestBatchesComeBackAsStored(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a folder #1 %20", "qa.db")
	first, second := open(t, path), open(t, path)
	want := &Batch[string]{Seq: 1, Run: "r", Digest: "d", Header: "main",
		Definitions: []Definition{{ID: "t", Tier: "unit", Title: "adds", Annotations: [][2]string{{"goal", "pay"}}}},
		Results:     []Result{{Definition: 0, Failure: 7, Millis: 1200, Outcome: 4}}}
	if err := Append(t.Context(), first, want, map[Document]string{7: "boom \xff"}); err != nil {
		t.Fatal(err)
	}
	late := &Batch[string]{Seq: 1, Run: "other"}
	if err := Append(t.Context(), second, late, map[Document]string{8: "lost"}); !errors.Is(err, ErrBehind) {
		t.Errorf("a second batch 1 gave %v, want ErrBehind", err)
	}
	var got []*Batch[string]
	if err := Since(t.Context(), second, 0, func(b *Batch[string]) { got = append(got, b) }); err != nil {
		t.Fatal(err)
	}
	texts, err := second.Failures(t.Context(), []Document{7, 8})
	diff := cmp.Diff(got, []*Batch[string]{want}) + cmp.Diff(texts, map[Document]string{7: "boom \uFFFD"})
	if diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestOpenAtOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "qa.db")
	var group errgroup.Group
	for range 4 {
		group.Go(func() error {
			s, err := Open(t.Context(), path)
			if err != nil {
				return err
			}
			return s.Close()
		})
	}
	if err := group.Wait(); err != nil {
		t.Error(err)
	}
}

func TestOpenLeavesOtherFilesAlone(t *testing.T) {
	for _, tt := range []struct{ name, script, want string }{
		{"text", "", "not a database"},
		{"another program's", "CREATE TABLE mine (x)", "another program"},
		{"a newer release's", "PRAGMA application_id = 1886549604; PRAGMA user_version = 999", "newer provedby"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "qa.db")
			err := os.WriteFile(path, []byte(strings.Repeat("notes\n", 100)), 0o600)
			if tt.script != "" {
				db, _ := sql.Open("sqlite", path)
				err = os.Remove(path)
				_, failed := db.ExecContext(t.Context(), tt.script)
				err = errors.Join(err, failed, db.Close())
			}
			before, unread := os.ReadFile(path)
			if err != nil || unread != nil {
				t.Fatal(err, unread)
			}
			if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), tt.want) {
				t.Errorf("Open gave %v, want %q", err, tt.want)
			}
			if after, _ := os.ReadFile(path); string(after) != string(before) {
				t.Error("the file changed")
			}
		})
	}
}

func indexAll(t *testing.T, s *Store, texts []string) ([]Document, error) {
	return s.Index(t.Context(), TextStart, len(texts), func(i int) string { return texts[i] })
}

func TestFind(t *testing.T) {
	path := filepath.Join(t.TempDir(), "qa.db")
	s := open(t, path)
	texts := []string{
		"REQ-1: boils the kettle", "REQ-10: crème brûlée", "TestExportCSVFile", "購入手続きを表示する", "refuses a coupon",
	}
	// Half are indexed by another process, after a search has been cached.
	if _, err := indexAll(t, s, texts[:2]); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Find(t.Context(), "csv"); err != nil {
		t.Fatal(err)
	}
	if _, err := indexAll(t, open(t, path), texts[1:]); err != nil {
		t.Fatal(err)
	}
	documents, err := indexAll(t, s, texts)
	if diff := cmp.Diff(documents, []Document{1, 2, 3, 4, 5}); diff != "" || err != nil {
		t.Fatal(diff, err)
	}
	for query, want := range map[string]Document{
		"kett":       1,
		"(req-1)":    1,
		"CREME":      2,
		"csv":        3,
		"testexport": 3,
		"手続き":        4,
		`"coupons*`:  5,
	} {
		hits, err := s.Find(t.Context(), Words(query)[0])
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range documents {
			if hits.Test(uint(d)) != (d == want) {
				t.Errorf("%q finds %q: %t", query, texts[d-1], hits.Test(uint(d)))
			}
		}
	}
}

func FuzzAnyTextIsAQuery(f *testing.F) {
	s := open(f, filepath.Join(f.TempDir(), "qa.db"))
	for _, seed := range []string{
		`"P1 AND (`, "NEAR(a b)", "text:*", "a\x00b", "\xff^", "- -- '", "\u0301", strings.Repeat("é", 300),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := indexAll(t, s, []string{text}); err != nil {
			t.Fatal(err)
		}
		for _, word := range Words(text) {
			if _, err := s.Find(t.Context(), word); err != nil {
				t.Errorf("Find(%q): %v", word, err)
			}
		}
	})
}

func TestResultsRoundTrip(t *testing.T) {
	results := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Result {
		n := rapid.SliceOfN(rapid.Uint32(), 4, 4).Draw(t, "fields")
		return Result{n[0], Document(n[1]), n[2], Outcome(n[3] % 5)}
	}), 1, 20)
	for seed := range 200 {
		want := results.Example(seed)
		data := packResults(want)
		got, err := unpackResults(data)
		if diff := cmp.Diff(got, want); diff != "" || err != nil {
			t.Fatal(diff, err)
		}
		if _, err := unpackResults(data[:len(data)-1]); err == nil {
			t.Fatalf("%v, cut off, was read", want)
		}
	}
}
