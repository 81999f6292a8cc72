package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

var _ = area("gate", benchGate)

func benchGate(b *bench) error {
	if err := b.gateCommands("safety.viz", b.real("safety.viz"), "SH-FUNC-001", 0); err != nil {
		return err
	}
	for _, each := range []int{100, 1000} {
		dir, err := b.generated(100, each)
		if err != nil {
			return err
		}
		matrix, err := os.ReadFile(filepath.Join(dir, "matrices", "module-aaa.md"))
		if err != nil {
			return err
		}
		_, rest, _ := bytes.Cut(matrix, []byte("| AAA-"))
		id, _, _ := bytes.Cut(rest, []byte(" "))
		if err := b.gateCommands(fmt.Sprintf("100 modules of %d", each), dir, "AAA-"+string(id), 100*each); err != nil {
			return err
		}
	}
	return nil
}

// gateCommands times the gate and the exports on a committed copy of a project,
// in which id is verified. The targets go by size.
func (b *bench) gateCommands(name, source, id string, size int) error {
	dir, err := b.copyOf(source)
	if err != nil {
		return err
	}
	if err := commit(dir); err != nil {
		return err
	}
	status, err := b.time("`status`, "+name, process{dir: dir, args: []string{"status"}}, figure{})
	if err != nil {
		return err
	}
	out := func(file string) string { return filepath.Join(b.scratch, file) }
	for _, work := range []struct {
		name   string
		args   []string
		target time.Duration
	}{
		{"check", []string{"check"}, map[int]time.Duration{100_000: 1500 * time.Millisecond}[size]},
		{"check --base", []string{"check", "--base", "main"}, map[int]time.Duration{10_000: status.time * 5 / 2}[size]},
		{"check --junit", []string{"check", "--junit", out("gate.xml")}, 0},
		{"diff", []string{"diff", "main"}, 0},
		{"export csv", []string{"export", "csv", "--out", out("matrix.csv")}, 0},
		{"export xlsx", []string{"export", "xlsx", "--out", out("matrix.xlsx")}, 0},
		{"export json", []string{"export", "json", "--out", out("model.json")}, 0},
		{"export bundle", []string{"export", "bundle", "--out", out("bundle.zip")}, 0},
		{"verify", []string{"verify", out("bundle.zip")}, 0},
		{"accept", []string{"accept", id, "--by", "bench"}, 0},
	} {
		if _, err := b.time("`"+work.name+"`, "+name, process{dir: dir, args: work.args}, figure{time: work.target}); err != nil {
			return err
		}
	}
	return os.RemoveAll(dir)
}
