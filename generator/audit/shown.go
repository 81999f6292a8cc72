package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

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
func (v *Verification) readMatrix(archive fs.FS) (rows []shownRow, ok bool) {
	err := eachRow(archive, matrixFile, []string{"ID", "Requirement", "Verdict"}, func(cells []string) {
		rows = append(rows, shownRow{cells[0], cells[1], trace.Verdict(cells[2])})
	})
	if err != nil {
		v.found("verdict", matrixFile, "it cannot be read: %v", err)
		return nil, false
	}
	return rows, true
}

// countOutcomes counts the values of the Result column of a bundle's list of tests.
func countOutcomes(archive fs.FS) (map[string]int, error) {
	counts := map[string]int{}
	return counts, eachRow(archive, testsFile, []string{"Result"}, func(cells []string) { counts[cells[0]]++ })
}

// eachRow reads one of a bundle's tables a row at a time, and hands use the cells of some columns.
func eachRow(archive fs.FS, name string, columns []string, use func(cells []string)) error {
	f, err := archive.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // it was only read
	rows := csv.NewReader(bufio.NewReaderSize(f, writeBuffer))
	rows.ReuseRecord = true
	header, err := rows.Read()
	if err != nil {
		return err
	}
	header[0] = strings.TrimPrefix(header[0], byteOrderMark)
	places := view.Map(columns, func(column string) int { return slices.Index(header, column) })
	if missing := slices.Index(places, -1); missing >= 0 {
		return fmt.Errorf("it has no %s column", columns[missing])
	}
	cells := make([]string, len(columns))
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		for i, place := range places {
			// A clone does not keep the rest of its row in memory.
			cells[i] = strings.Clone(table.Unguard(strings.TrimSpace(row[place])))
		}
		use(cells)
	}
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
