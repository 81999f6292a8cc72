package ci

import (
	"archive/zip"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-github/v93/github"

	"github.com/provedby/provedby/generator/read/registry"
)

func TestOversizedArtifactsAreRefused(t *testing.T) {
	t.Attr("requirement", "PB-RUNNER-009")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/1/") {
			w.Header().Set("Content-Length", strconv.Itoa(maxArtifact+1))
			return
		}
		archive := zip.NewWriter(w)
		_, err := archive.CreateRaw(
			&zip.FileHeader{Name: "junit.xml", Method: zip.Deflate, UncompressedSize64: maxArtifact + 1},
		)
		if err := errors.Join(err, archive.Close()); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()
	g, err := newGitHub(
		&registry.Runner{Project: "acme/shop"},
		Options{Getenv: func(string) string { return server.URL }},
		"",
	)
	if err != nil {
		t.Fatal(err)
	}
	for id, what := range map[int64]string{1: "a long download", 2: "a small archive of a long report"} {
		if err := g.unpack(
			t.Context(),
			&github.Artifact{ID: &id, Name: new(reportsMark)},
			&collector{},
		); !errors.Is(
			err,
			errTooLarge,
		) {
			t.Errorf("%s gave %v", what, err)
		}
	}
}
