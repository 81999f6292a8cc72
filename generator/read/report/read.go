package report

import (
	"io"
	"slices"

	"github.com/provedby/provedby/generator/trace"
)

// Read reads one report of any known format. Its error is a trace.Diagnostics.
func Read(name string, r io.Reader) (*Report, error) {
	return gather(func(emit func(*trace.Test)) (*Report, error) { return Scan(name, r, emit) })
}

// Scan is Read for a caller that keeps less: it hands each test to emit, which
// must not keep the pointer, and leaves Tests empty. After an error, what was
// emitted counts for nothing.
func Scan(name string, r io.Reader, emit func(*trace.Test)) (*Report, error) {
	reader := reader{Report: &Report{Name: name}, emit: emit}
	return reader.run(r)
}

// ReadCatalog reads the output of `playwright test --list --reporter=json` or of
// `vitest list --json`. Its tests have the titles of a real run, and no Status.
func ReadCatalog(name string, r io.Reader) (*Report, error) {
	return gather(func(emit func(*trace.Test)) (*Report, error) {
		reader := reader{Report: &Report{Name: name, Listing: true}, catalog: true, emit: emit}
		return reader.run(r)
	})
}

// gather collects tests in blocks, since one growing slice of so large a struct
// would be copied many times over.
func gather(scan func(emit func(*trace.Test)) (*Report, error)) (*Report, error) {
	const blockSize = 1024
	var full [][]trace.Test
	var block []trace.Test
	report, err := scan(func(t *trace.Test) {
		if len(block) == blockSize {
			full = append(full, block)
			block = make([]trace.Test, 0, blockSize)
		}
		block = append(block, *t)
	})
	if err != nil {
		return nil, err
	}
	if report.verdicts {
		return nil, refusal(report.Name, errVerdicts)
	}
	report.Tests = slices.Concat(append(full, block)...)
	return report, nil
}
