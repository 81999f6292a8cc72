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

// time runs a process several times, prints its row, and returns the median
// time with the highest peak memory.
func (b *bench) time(work string, p process, args ...string) (got figure) {
	var times []time.Duration
	var spent time.Duration
	for len(times) < b.runs && spent < patience {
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
		var one figure
		must(fmt.Sscan(string(out), &one.time, &one.memory))
		times = append(times, one.time)
		spent += one.time
		got.memory = max(got.memory, one.memory)
	}
	got.time = percentile(times, 50)
	row(work, got, p.target)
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
