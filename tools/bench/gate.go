package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"time"
)

func benchGate(b *bench) {
	b.gate("safety.viz", b.real("safety.viz"), "SH-FUNC-001", 0)
	for _, each := range []int{100, 1000} {
		dir := b.generated(100, each)
		id := regexp.MustCompile(`\| (AAA-\S+)`).FindSubmatch(read(dir, "matrices/module-aaa.md"))[1]
		b.gate(fmt.Sprintf("100 modules of %d", each), dir, string(id), 100*each)
	}
}

// gate times the gate and the exports on a committed copy of a project, in
// which id is verified. The targets go by its number of requirements.
func (b *bench) gate(name, source, id string, requirements int) {
	dir := b.committed(source)
	defer remove(dir)
	measure := func(work string, target time.Duration, args ...string) figure {
		return b.time("`"+work+"`, "+name, process{dir: dir, target: figure{time: target}}, args...)
	}
	status := measure("status", 0, "status")
	var checkTarget, baseTarget time.Duration
	switch requirements {
	case 10_000:
		baseTarget = status.time * 5 / 2
	case 100_000:
		checkTarget = 1500 * millisecond
	}
	out := filepath.Join(b.scratch, "out")
	measure("check", checkTarget, "check")
	measure("check --base", baseTarget, "check", "--base", "main")
	measure("check --junit", 0, "check", "--junit", out+".xml")
	measure("diff", 0, "diff", "main")
	for _, format := range []string{"csv", "xlsx", "json"} {
		measure("export "+format, 0, "export", format, "--out", out+"."+format)
	}
	measure("export report", 0, "export", "report", "--out", out+".html")
	measure("export bundle", 0, "export", "bundle", "--out", out+".zip")
	measure("verify", 0, "verify", out+".zip")
	measure("accept", 0, "accept", id, "--by", "bench")
}
