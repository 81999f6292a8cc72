package site

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/provedby/provedby/generator/view"
)

// Hugo renders a page on one core, and holds several copies of it. So the rows of the
// report's long tables are rendered as small pages of their own, the pieces. The report
// has a mark for each, which is replaced as it is written.
const (
	rowsInAPiece = 500
	// A mark is the name of a piece between these two.
	markStart = "<!--provedby-piece "
	markEnd   = "-->"
)

// addPieces has a partial of _partials/report/ render the views of some items, and
// returns the marks that stand for them. A view is held only while it is rendered.
func addPieces[T, V any](m *reportMaker, partial string, items []T, viewOf func(T) V) (marksHTML string) {
	return addPiecesBy(m, partial, items, func(some []T) []V { return view.Map(some, viewOf) })
}

// addPiecesBy is addPieces for views that are made a piece at a time.
func addPiecesBy[T, V any](m *reportMaker, partial string, items []T, viewsOf func([]T) []V) (marksHTML string) {
	var marks []byte
	for some := range slices.Chunk(items, rowsInAPiece) {
		name := "piece-" + strconv.Itoa(len(m.pieces)) + ".html"
		remake := func() any { return pieceView{Partial: "report/" + partial, Rows: viewsOf(some)} }
		m.pieces[name] = &page{layout: "report-piece", view: &lateView{remake: remake}}
		marks = append(marks, markStart+name+markEnd...)
	}
	return string(marks)
}

// reportJoiner takes the report and its pieces from Hugo, in any order, and joins them.
type reportJoiner struct {
	pieces map[string]*page
	// dir is a temporary folder, where the pieces wait.
	dir string

	mu     sync.Mutex
	stored map[string]bool
	report []byte
}

// put drops any other file: a template has published a resource, which the report does not need.
func (j *reportJoiner) put(name string, data []byte) error {
	piece := j.pieces[name]
	j.mu.Lock()
	if name == reportPage {
		j.report = bytes.Clone(data)
	}
	j.stored[name] = piece != nil
	j.mu.Unlock()
	if piece == nil {
		return nil
	}
	piece.written()
	return os.WriteFile(filepath.Join(j.dir, name), data, 0o600)
}

// join writes the report, with each piece in place of its mark and with the pictures inside.
func (j *reportJoiner) join(w io.Writer, pictures *embedder) error {
	out := bufio.NewWriterSize(w, 64<<10)
	rest := j.report
	for {
		before, after, found := bytes.Cut(rest, []byte(markStart))
		pictures.copy(out, before)
		if !found {
			return out.Flush()
		}
		var name []byte
		name, rest, _ = bytes.Cut(after, []byte(markEnd))
		if !j.stored[string(name)] {
			continue // Hugo publishes no empty page
		}
		piece, err := os.ReadFile(filepath.Join(j.dir, string(name)))
		if err != nil {
			return err
		}
		pictures.copy(out, piece)
	}
}
