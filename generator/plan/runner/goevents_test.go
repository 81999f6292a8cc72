package runner

import (
	"slices"
	"strings"
	"testing"
)

func TestOutputIsTheSameInAnyPieces(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-033")
	const events = `..a dot for each test {"Action":"pass"}
{"Action":"build-output","Output":"a.go:1: undefined\n"}
{"Action":"output","Package":"p","Test":"TestA","Output":"quiet\n"}
{"Action":"pass","Package":"p","Test":"TestA"}
{"Action":"output","Package":"p","Test":"TestB","Output":"=== RUN   TestB\n"}
{"Action":"output","Package":"p","Test":"TestB","Output":"panic: timed out\n"}
{"Action":"output","Package":"p","Output":"FAIL\tp\n"}
{"other":1}
{"cut`
	const want = `..a dot for each test {"Action":"pass"}` +
		"\na.go:1: undefined\npanic: timed out\nFAIL\tp\n" + `{"other":1}` + "\n" + `{"cut`
	for size := 1; size <= len(events); size++ {
		var got strings.Builder
		r := NewReadable(&got)
		for piece := range slices.Chunk([]byte(events), size) {
			_, _ = r.Write(piece)
		}
		r.Flush()
		if got.String() != want {
			t.Fatalf("in pieces of %d: got %q, want %q", size, &got, want)
		}
	}
}
