package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

func benchLevels(b *bench) {
	b.fiveLevels()
	b.deepShape("a chain", 1)
	b.deepShape("a lattice", 4)
}

// fiveLevels times the usual large project with parents, against the same with none.
func (b *bench) fiveLevels() {
	const name = "100,000 requirements in five levels"
	flat := b.generated(100, 1000, "--faults")
	dir := b.copyOf(flat)
	defer remove(dir)
	top := b.addParents(dir, 5)
	var without, with []time.Duration
	for range b.runs {
		without = append(without, b.processorTime(flat, "status"))
		with = append(with, b.processorTime(dir, "status"))
	}
	timeRow("`status`, 100,000 requirements with no parents: processor time", percentile(without, 50), 0)
	timeRow("`status`, "+name+": processor time, in turns with that", percentile(with, 50),
		percentile(without, 50)*115/100)
	out := filepath.Join(b.scratch, "out")
	b.time("`status ID`, "+name, process{dir: dir}, "status", top)
	b.time("`export csv --by chain`, "+name, process{dir: dir}, "export", "csv", "--by", "chain", "--out", out+".csv")
	b.time("`export xlsx`, "+name, process{dir: dir}, "export", "xlsx", "--out", out+".xlsx")
}

func (b *bench) processorTime(dir string, args ...string) time.Duration {
	cmd := exec.Command(b.binary, args...)
	cmd.Dir = dir
	check(cmd.Run())
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// addParents divides a generated project's modules among levels, and gives each row a
// parent on the level above. One row in ten gets two. It returns an ID of the top level.
func (b *bench) addParents(dir string, levels int) string {
	random := rand.New(rand.NewPCG(uint64(b.seed), 0))
	rowID := regexp.MustCompile(`^\| ([A-Z]+-\S+)`)
	matrices := must(filepath.Glob(filepath.Join(dir, "matrices", "*.md")))
	ids := make([][]string, levels)
	parentsAt := func(level int) string {
		if level == 0 {
			return ""
		}
		above := ids[level-1]
		parents := above[random.IntN(len(above))]
		if random.IntN(10) == 0 {
			parents += ", " + above[random.IntN(len(above))]
		}
		return parents
	}
	for i, file := range matrices {
		level := i * levels / len(matrices)
		var text []byte
		for line := range bytes.Lines(read(file, "")) {
			text = append(text, bytes.TrimSpace(line)...)
			id := rowID.FindSubmatch(line)
			switch {
			case id != nil:
				ids[level] = append(ids[level], string(id[1]))
				text = fmt.Appendf(text, " %s |", parentsAt(level))
			case bytes.HasPrefix(line, []byte("| ID")):
				text = append(text, " Parent |"...)
			case bytes.HasPrefix(line, []byte("| ---")):
				text = append(text, " --- |"...)
			}
			text = append(text, '\n')
		}
		write(file, "", text)
	}
	return ids[0][0]
}

// deepShape times each command on 2,500 levels and on 10,000, which may take five times as long.
func (b *bench) deepShape(name string, width int) {
	const small, large = 2500, 10_000
	dirs := map[int]string{small: b.deepProject(small, width), large: b.deepProject(large, width)}
	out := filepath.Join(b.scratch, "out")
	for _, command := range []struct {
		work string
		args []string
	}{
		{"status ID", []string{"status", "R-0"}},
		{"check --base --done", []string{"check", "--base", "main", "--done", "app", "--junit", out + ".xml"}},
		{"diff", []string{"diff", "main"}},
		{"plan --behaviour", []string{"plan", "--behaviour", "R-0"}},
		{"export xlsx", []string{"export", "xlsx", "--out", out + ".xlsx"}},
		{"accept", []string{"accept", "R-0", "--by", "bench"}},
	} {
		work := fmt.Sprintf("`%s`, %s of", command.work, name)
		first := b.time(work+" 2,500 levels", process{dir: dirs[small]}, command.args...)
		b.time(work+" 10,000 levels", process{dir: dirs[large], target: figure{time: first.time * 5}}, command.args...)
	}
	refuse := exec.Command(b.binary, "export", "csv", "--by", "chain", "--out", out+".csv")
	refuse.Dir = dirs[large]
	var said []byte
	took := timed(func() { said, _ = refuse.CombinedOutput() }) // it must fail
	if !bytes.Contains(said, []byte("over the limit")) {
		failf("the chain of %s was not refused: %.2000s", name, said)
	}
	timeRow("`export csv --by chain`, refused for "+name+" of 10,000 levels", took, time.Second)
}

// deepProject has so many requirements on each level, and each is a child of all on the
// level above. All were verified on main. The last is now skipped and waived, so that
// all above it are gaps and the gate passes.
func (b *bench) deepProject(levels, width int) string {
	matrix := []byte("| ID | Requirement | Parent |\n|---|---|---|\n")
	var records [][]byte
	for n := range levels * width {
		var parents []byte
		firstOfLevel := n / width * width
		for parent := max(0, firstOfLevel-width); parent < firstOfLevel; parent++ {
			parents = fmt.Appendf(parents, "R-%d; ", parent)
		}
		matrix = fmt.Appendf(matrix, "| R-%d | It shall do thing %d. | %s |\n", n, b.seed+n, parents)
		records = append(records, fmt.Appendf(nil, `{"test": "R-%d", "suite": "unit", "status": "pass"}`, n))
	}
	const set = "docs/evidence/app/evidence.json"
	source := b.dir()
	write(source, "provedby.yaml", []byte("modules: [{module: app, matrix: app.md}]"))
	write(source, "matrices/app.md", matrix)
	write(source, set, fmt.Appendf(nil, `{"records": [%s]}`, bytes.Join(records, []byte(",\n"))))
	dir := b.committed(source)
	write(dir, set, changed(dir, set, `"pass"}]`, `"skip"}]`))
	write(dir, "docs/waivers.md", fmt.Appendf(nil,
		"| ID | Reason | Owner | Expires |\n|---|---|---|---|\n| R-%d | Known | Ada | 2999-01-01 |\n", levels*width-1))
	return dir
}
