package project

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// protocolKinds are the kinds of file in which manual tests are looked for. The
// last few cannot be read, and are here so that their results are not lost unseen.
var protocolKinds = strings.Fields(".md .markdown .csv .tsv .xlsx .xlsm .xls .ods .numbers")

// protocols is what was found in the folder of the manual tests.
type protocols struct {
	manualTests []*trace.Test
	// hasTable says of each file that was read whether it has a table of manual tests.
	hasTable map[string]bool
}

// Protocols lists the files that have a table of manual tests.
func (p *Project) Protocols() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.hasTable)), p.IsBesideProtocols)
}

// IsBesideProtocols reports whether a file was opened to look for manual tests, and has none.
func (p *Project) IsBesideProtocols(file string) bool {
	hasTable, opened := p.hasTable[file]
	return opened && !hasTable
}

// withManualTests returns results with the tests of the protocols, once. Results
// of the tier manual that came from reports stay beside them.
func (p *Project) withManualTests(tests []*trace.Test) []*trace.Test {
	if len(p.manualTests) == 0 {
		return tests
	}
	tests = slices.DeleteFunc(slices.Clone(tests), func(t *trace.Test) bool { return t.Manual() != nil })
	return append(tests, p.manualTests...)
}

// protocolFiles lists the files that may hold manual tests.
func (p *Project) protocolFiles() []string {
	place := p.Registry.Paths.Protocols
	info, err := fs.Stat(p.FS, place)
	if err != nil {
		return nil
	}
	if !info.IsDir() {
		return []string{place}
	}
	return slices.DeleteFunc(p.Files(place), func(file string) bool {
		isExcelLock := strings.HasPrefix(path.Base(file), "~$")
		return isExcelLock || !slices.Contains(protocolKinds, strings.ToLower(path.Ext(file)))
	})
}

func (p *Project) readProtocols() (diags trace.Diagnostics) {
	files := p.protocolFiles()
	read := make([]*signoff.Protocol, len(files))
	faults := make([]trace.Diagnostics, len(files))
	parallel.For(len(files), func(i int) { read[i], faults[i] = signoff.ReadProtocol(p.FS, files[i], p.declared) })
	p.manualTests = signoff.ManualTests(read, p.declared)
	for _, t := range p.manualTests {
		t.Modules = p.claimants(p.declared.Named(t), true)
	}
	p.hasTable = make(map[string]bool, len(files))
	var attached map[string]bool
	for i, file := range files {
		p.hasTable[file] = read[i].HasTable
		if read[i].HasTable {
			diags = append(diags, faults[i]...)
			continue
		}
		if attached == nil {
			attached = p.attachedFiles()
		}
		if !attached[file] {
			diags = append(diags, withoutTable(read[i], faults[i])...)
		}
	}
	for i := range diags {
		if diags[i].Severity == trace.Error {
			diags[i].Code = signoff.CodeProtocol // at an old ref, the folder may have had another use
		}
	}
	return p.excusePast(diags)
}

// withoutTable says what is wrong with a file that has no manual tests and is attached to none.
// A document may stand beside the protocols, but a spreadsheet is most likely meant as one.
func withoutTable(read *signoff.Protocol, faults trace.Diagnostics) trace.Diagnostics {
	isDocument := slices.Contains([]string{".md", ".markdown"}, strings.ToLower(path.Ext(read.File)))
	if len(faults) == 0 && (read.HasResults || !isDocument) {
		faults.Warnf("no-protocol", read.File, 0, "this file has no table of manual tests, and no test attaches it; "+
			"give it the columns Test, Requirements, Result, Tester and Date, or move it away")
	}
	return faults
}

// attachedFiles returns the files that any manual test links or names.
func (p *Project) attachedFiles() map[string]bool {
	attached := map[string]bool{}
	for _, t := range p.manualTests {
		for _, row := range slices.Concat(t.Manual().Rows, t.Manual().Earlier) {
			for _, a := range p.Attachments(&row) {
				attached[a.File] = true
			}
		}
	}
	return attached
}
