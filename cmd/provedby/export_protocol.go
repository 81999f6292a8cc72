package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/provedby/provedby/generator/audit"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/atomicfile"
)

// exportedProtocol is what `export protocol --json` prints.
type exportedProtocol struct {
	exported
	Requirements int `json:"requirements"`
}

func (a *app) exportProtocol(p *project.Project, file string) error {
	if !strings.EqualFold(filepath.Ext(file), ".xlsx") {
		return fmt.Errorf("a protocol is a workbook, and %s is not named as one; name the file FILE.xlsx", file)
	}
	if err := audit.CheckBlank(file); err != nil {
		return err
	}
	protocol := audit.ProtocolOf(p)
	if err := atomicfile.Stream(file, protocol.WriteXLSX); err != nil {
		return err
	}
	a.diagnose(protocol.Warnings(file))
	written := exportedProtocol{exported{File: file, Totals: trace.Tally(p.Requirements)}, protocol.Requirements}
	return a.show(written, func(out printer) {
		out.linef("%s: requirements that need manual proof: %d", file, protocol.Requirements)
		out.linef("Once it is filled in, keep it in %s.", p.Registry.Paths.Protocols)
	})
}
