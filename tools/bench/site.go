package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

var _ = area("site", benchSite)

// build times a whole build, with the link check, into an empty folder.
func (b *bench) build(work, dir string, target figure, flags ...string) (figure, error) {
	out := filepath.Join(b.scratch, "site")
	return b.time(work, process{dir: dir, args: append([]string{"build", "--out", out}, flags...), before: func() error { return os.RemoveAll(out) }}, target)
}

func benchSite(b *bench) error {
	if _, err := b.time("`--version`: start and exit", process{args: []string{"--version"}}, figure{}); err != nil {
		return err
	}
	for _, name := range []string{"safety.viz", "open.csr"} {
		target := map[string]figure{"safety.viz": {time: 90 * time.Millisecond}}[name]
		if _, err := b.build("`build`, "+name, b.real(name), target); err != nil {
			return err
		}
	}
	if _, err := b.time("`status`, safety.viz", process{dir: b.real("safety.viz"), args: []string{"status"}}, figure{}); err != nil {
		return err
	}
	var builds []figure
	for _, size := range []struct {
		each          int
		build, status figure
	}{
		{100, figure{time: 600 * time.Millisecond}, figure{}},
		{1000, figure{3900 * time.Millisecond, 1024}, figure{time: 1500 * time.Millisecond}},
	} {
		dir, err := b.generated(100, size.each)
		if err != nil {
			return err
		}
		shape := fmt.Sprintf("100 modules of %d", size.each)
		got, err := b.build("`build`, "+shape, dir, size.build)
		if err != nil {
			return err
		}
		builds = append(builds, got)
		if _, err := b.time("`status`, "+shape, process{dir: dir, args: []string{"status"}}, size.status); err != nil {
			return err
		}
		if _, err := b.time("`status --json`, "+shape, process{dir: dir, args: []string{"status", "--json"}}, figure{}); err != nil {
			return err
		}
	}
	row("`build`, ten times the input against twelve times the cost", builds[1], figure{12 * builds[0].time, 12 * builds[0].memory})
	return nil
}
