package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"time"
)

// process says how to run a command that is timed from its start to its exit.
type process struct {
	// program is provedby unless it is set.
	program, dir string
	target       figure
	// before, if set, runs ahead of each run, and is not timed.
	before func()
}

// patience is the time after which a process is not run again.
const patience = 15 * time.Second

// time runs a process several times and prints its row.
func (b *bench) time(work string, p process, args ...string) figure {
	var runs []figure
	var spent time.Duration
	for len(runs) < b.runs && spent < patience {
		one := b.once(work, p, args...)
		runs = append(runs, one)
		spent += one.time
	}
	got := summary(runs)
	row(work, got, p.target)
	return got
}

// once runs a process one time.
func (b *bench) once(work string, p process, args ...string) (got figure) {
	if p.before != nil {
		p.before()
	}
	var stderr bytes.Buffer
	cmd := exec.Command(must(os.Executable()), childFlag, cmp.Or(p.program, b.binary))
	cmd.Args = append(cmd.Args, args...)
	cmd.Dir = p.dir
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		failf("%s: %w\n%.2000s", work, err, stderr.Bytes())
	}
	must(fmt.Sscan(string(out), &got.time, &got.memory))
	return got
}

// summary is the median time of some runs, with the highest peak memory.
func summary(runs []figure) (got figure) {
	var times []time.Duration
	for _, one := range runs {
		times = append(times, one.time)
		got.memory = max(got.memory, one.memory)
	}
	got.time = percentile(times, 50)
	return got
}

// childFlag makes this program time one process and print the figure. A process
// starts with the peak memory of its parent, so the parent must be a small one.
const childFlag = "-measure-child"

func measureChild(args []string) int {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stderr = os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	took := time.Since(start)
	var peak int64
	// Not every system has the field. It is in KB, but in bytes on macOS.
	if field := reflect.ValueOf(cmd.ProcessState.SysUsage()).Elem().FieldByName("Maxrss"); field.IsValid() {
		peak = field.Int() / 1024
	}
	if runtime.GOOS == "darwin" {
		peak /= 1024
	}
	fmt.Println(int64(took), peak)
	return 0
}
