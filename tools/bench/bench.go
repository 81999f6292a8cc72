package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// bench is what every area works with.
type bench struct {
	binary, shared, scratch string
	seed, runs              int
	// projects holds the folders of generated projects, which all areas share.
	projects map[string]string
}

// dir returns a new, empty folder.
func (b *bench) dir() string { return must(os.MkdirTemp(b.scratch, "")) }

// copyOf returns a copy of a folder, for work that writes.
func (b *bench) copyOf(source string) string {
	dir := b.dir()
	check(os.CopyFS(dir, os.DirFS(source)))
	return dir
}

// committed returns a copy of a folder as a git repository, with all committed on main.
func (b *bench) committed(source string) string {
	dir := b.copyOf(source)
	run(dir, "git", "init", "-q", "-b", "main")
	run(dir, "git", "add", "-A")
	run(dir, "git", "-c", "user.name=bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0",
		"commit", "-q", "-m", "Change")
	return dir
}

// real returns the folder of a real project, which must not be written to.
func (b *bench) real(name string) string { return filepath.Join(b.shared, "projects", name) }

// generated returns a synthetic project with so many requirements in each
// module. All areas share it, so it must not be written to.
func (b *bench) generated(modules, requirements int, flags ...string) string {
	flags = append(flags, "--modules", strconv.Itoa(modules), "--requirements", strconv.Itoa(requirements),
		"--seed", strconv.Itoa(b.seed))
	key := fmt.Sprint(flags)
	if b.projects[key] == "" {
		dir := b.dir()
		run(dir, filepath.Join(b.shared, "tools/make-project"), append(flags, dir)...)
		b.projects[key] = dir
	}
	return b.projects[key]
}

// run runs a program that is not timed.
func run(dir, program string, args ...string) {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		failf("%s %v: %w\n%s", filepath.Base(program), args, err, out)
	}
}

func read(dir, name string) []byte { return must(os.ReadFile(filepath.Join(dir, name))) }

func write(dir, name string, data []byte) {
	name = filepath.Join(dir, name)
	check(os.MkdirAll(filepath.Dir(name), 0o777))
	check(os.WriteFile(name, data, 0o666))
}

// changed returns a file's content with the first old replaced.
func changed(dir, name, old, replacement string) []byte {
	text := read(dir, name)
	if !bytes.Contains(text, []byte(old)) {
		failf("%s lacks %s", name, old)
	}
	return bytes.Replace(text, []byte(old), []byte(replacement), 1)
}

// remove removes the files and folders that match a pattern.
func remove(pattern ...string) {
	for _, name := range must(filepath.Glob(filepath.Join(pattern...))) {
		check(os.RemoveAll(name))
	}
}
