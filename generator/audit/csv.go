package audit

import (
	"bufio"
	"encoding/csv"
	"io"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/table"
)

// RequirementsCSV writes a row for each requirement, with its verdict and tests.
func RequirementsCSV(w io.Writer, p *project.Project) error { return writeCSV(w, byRequirement(p)) }

// TestsCSV writes a row for each test, with the requirements that it traces to.
func TestsCSV(w io.Writer, p *project.Project) error { return writeCSV(w, byTest(p)) }

// ChainCSV writes a row for each way from the top level to a test, or refuses a chain that is over a limit.
func ChainCSV(w io.Writer, p *project.Project) error {
	s, err := byChain(p)
	if err != nil {
		return err
	}
	return writeCSV(w, s)
}

// byteOrderMark keeps Excel from taking a file for a legacy encoding or, as it starts with "ID", for SYLK.
const byteOrderMark = "\uFEFF"

func writeCSV(w io.Writer, s *sheet) error {
	out := bufio.NewWriterSize(w, writeBuffer)
	_, _ = out.WriteString(byteOrderMark) // out keeps its first error for Flush
	rows := csv.NewWriter(out)
	write := func(cells []string) {
		for i, cell := range cells {
			cells[i] = table.Guard(cellText(cell))
		}
		_ = rows.Write(cells)
	}
	write(s.header())
	for row := range s.rows {
		write(row)
	}
	rows.Flush()
	return out.Flush()
}

// cellText replaces the bytes that no text file may hold.
func cellText(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
