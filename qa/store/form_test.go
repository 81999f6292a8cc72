package store

import (
	"path/filepath"
	"testing"
)

func TestOnlyTheNewestFormsAreKept(t *testing.T) {
	t.Attr("requirement", "PB-UI-025")
	ctx := t.Context()
	s, err := Open(ctx, filepath.Join(t.TempDir(), "qa.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	keep := func(form string) string {
		id, err := s.Forms().Keep(ctx, form)
		if err != nil {
			t.Fatal(err)
		}
		return id
	}
	again := keep("again")
	once := keep("once")
	const fill = `WITH RECURSIVE n (i) AS (SELECT 3 UNION SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO forms (digest, body) SELECT i, i FROM n`
	if err := s.exec(ctx, fill, maxForms); err != nil {
		t.Fatal(err)
	}
	keep("again")
	keep("new")
	for id, want := range map[string]string{again: "again", once: ""} {
		if got, err := s.Forms().Get(ctx, id); got != want || err != nil {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
}
