package audit

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"slices"

	"golang.org/x/net/html"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/site"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/generator/view"
	"github.com/provedby/provedby/internal/textfile"
)

// shownRow is a requirement as a bundle's matrix or one of its pages shows it.
type shownRow struct {
	id, text string
	verdict  trace.Verdict
}

func verdictsByID(rows []shownRow) map[string]trace.Verdict {
	verdicts := make(map[string]trace.Verdict, len(rows))
	for _, row := range rows {
		verdicts[row.id] = row.verdict
	}
	return verdicts
}

// readMatrix returns the rows of a bundle's matrix, and reports whether it could be read.
func (v *Verification) readMatrix(archive fs.FS) ([]shownRow, bool) {
	rows, diags := table.ReadForm(archive, matrixFile, []string{"ID"}, []string{"Requirement"}, []string{"Verdict"})
	if len(diags) > 0 {
		v.found("verdict", matrixFile, "it cannot be read: %s", diags[0].Message)
		return nil, false
	}
	return view.Map(rows, func(row table.Row) shownRow {
		return shownRow{row.Cells[0], row.Cells[1], trace.Verdict(row.Cells[2])}
	}), true
}

// countOutcomes counts the values of the Result column of a bundle's list of
// tests, up to the first row that cannot be read.
func countOutcomes(archive fs.FS) (map[string]int, error) {
	f, err := archive.Open(testsFile)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	rows := csv.NewReader(f)
	rows.ReuseRecord = true
	row, err := rows.Read()
	column := slices.Index(row, "Result")
	counts := map[string]int{}
	for column >= 0 && err == nil {
		counts[row[column]]++
		row, err = rows.Read()
	}
	return counts, nil
}

func pageOf(module string) string { return siteDir + "/" + site.EvidencePage(module) }

// readPage returns the rows of an evidence page, without their text.
func readPage(archive fs.FS, name string) ([]shownRow, error) {
	f, err := archive.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	var rows []shownRow
	tokens := html.NewTokenizer(f)
	tokens.SetMaxBuf(textfile.MaxSize)
	for {
		kind := tokens.Next()
		if kind == html.ErrorToken && errors.Is(tokens.Err(), io.EOF) {
			return rows, nil
		}
		if kind == html.ErrorToken {
			return nil, tokens.Err()
		}
		if kind != html.StartTagToken || !mayHaveVerdict(tokens.Raw()) {
			continue
		}
		if row := rowOfTag(tokens); row.verdict != "" {
			rows = append(rows, row)
		}
	}
}

// mayHaveVerdict spares most tags the reading of their attributes.
func mayHaveVerdict(tag []byte) bool {
	return len(tag) > len("data-verdict") && (bytes.Contains(tag, []byte("-v")) || bytes.Contains(tag, []byte("-V")))
}

// rowOfTag reads the attributes of a start tag. As in a browser, the first of a name counts.
func rowOfTag(tokens *html.Tokenizer) (row shownRow) {
	for {
		key, value, more := tokens.TagAttr()
		switch string(key) {
		case "id":
			row.id = cmp.Or(row.id, string(value))
		case "data-verdict":
			row.verdict = cmp.Or(row.verdict, trace.Verdict(value))
		}
		if !more {
			return row
		}
	}
}
