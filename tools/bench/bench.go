package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// bench is what every area works with.
type bench struct {
	binary, shared, scratch string
	seed, runs              int
	projects                map[string]string
}

// dir returns a new, empty folder.
func (b *bench) dir() (string, error) { return os.MkdirTemp(b.scratch, "") }

// copyOf returns a copy of a folder, for work that writes.
func (b *bench) copyOf(source string) (string, error) {
	dir, err := b.dir()
	if err != nil {
		return "", err
	}
	return dir, os.CopyFS(dir, os.DirFS(source))
}

// real returns the folder of a real project, which must not be written to.
func (b *bench) real(name string) string { return filepath.Join(b.shared, "projects", name) }

// generated returns a synthetic project with so many requirements in each
// module. All areas share it, so it must not be written to.
func (b *bench) generated(modules, requirements int, flags ...string) (string, error) {
	key := fmt.Sprint(modules, requirements, flags)
	if dir, ok := b.projects[key]; ok {
		return dir, nil
	}
	dir, err := b.dir()
	if err != nil {
		return "", err
	}
	args := append([]string{dir, "--modules", strconv.Itoa(modules), "--requirements", strconv.Itoa(requirements), "--seed", strconv.Itoa(b.seed)}, flags...)
	if err := run(dir, filepath.Join(b.shared, "tools", "make-project"), args...); err != nil {
		return "", err
	}
	b.projects[key] = dir
	return dir, nil
}

// run runs a program that is not timed.
func run(dir, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %v: %w\n%s", filepath.Base(program), args, err, out)
	}
	return nil
}

// commit makes a folder a git repository if it is none, and commits all in it on main.
func commit(dir string) error {
	for _, args := range [][]string{
		{"init", "-q", "-b", "main"}, {"add", "-A"},
		{"-c", "user.name=bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0", "commit", "-q", "--allow-empty", "-m", "Change"},
	} {
		if err := run(dir, "git", args...); err != nil {
			return err
		}
	}
	return nil
}

// figure is a time, with the peak memory in MB where that is known.
type figure struct {
	time   time.Duration
	memory int64
}

// row prints a figure. A part of the target that is zero is not compared.
func row(work string, got, target figure) {
	memory, goal, mark := "", "", ""
	if got.memory > 0 {
		memory = fmt.Sprintf("%d MB", got.memory)
	}
	if target.time > 0 {
		goal, mark = readable(target.time), "met"
	}
	if target.memory > 0 {
		goal += fmt.Sprintf(", %d MB", target.memory)
	}
	if (target.time > 0 && got.time > target.time) || (target.memory > 0 && got.memory > target.memory) {
		mark = "**missed**"
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", work, readable(got.time), memory, goal, mark)
}

func readable(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	default:
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
}
