package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"slices"
	"time"
)

// process is a command line to time, from its start to its exit.
type process struct {
	// program is provedby unless it is set.
	program string
	dir     string
	args    []string
	// exit is the exit code that it must give.
	exit int
	// before, if set, runs ahead of each run, and is not timed.
	before func() error
}

// patience is the time after which a process is not run again.
const patience = 15 * time.Second

// time runs a process several times, prints its row, and returns the median
// time with the highest peak memory.
func (b *bench) time(work string, p process, target figure) (figure, error) {
	self, err := os.Executable()
	if err != nil {
		return figure{}, err
	}
	var times []time.Duration
	var got figure
	for spent := time.Duration(0); len(times) < b.runs && spent < patience; spent += times[len(times)-1] {
		if p.before != nil {
			if err := p.before(); err != nil {
				return got, err
			}
		}
		var stderr bytes.Buffer
		cmd := exec.Command(self, append([]string{childFlag, cmp.Or(p.program, b.binary)}, p.args...)...)
		cmd.Dir, cmd.Stderr = p.dir, &stderr
		out, _ := cmd.Output() // its exit code is compared below
		var one figure
		if _, err := fmt.Sscan(string(out), &one.time, &one.memory); err != nil || cmd.ProcessState.ExitCode() != p.exit {
			return got, fmt.Errorf("%s: exit %d, want %d\n%.2000s", work, cmd.ProcessState.ExitCode(), p.exit, stderr.Bytes())
		}
		times, got.memory = append(times, one.time), max(got.memory, one.memory)
	}
	got.time = percentile(times, 50)
	row(work, got, target)
	return got, nil
}

func percentile(times []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(times))[min(len(times)*p/100, len(times)-1)]
}

// childFlag makes this program time one process and print the figure. A process
// starts with the peak memory of its parent, so the parent must be a small one.
const childFlag = "-measure-child"

func measureChild(args []string) int {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stderr = os.Stderr
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if cmd.ProcessState == nil {
		fmt.Fprintln(os.Stderr, err)
		return 127
	}
	var peak int64
	// Not every system has the field. It is in KB, but in bytes on macOS.
	if field := reflect.ValueOf(cmd.ProcessState.SysUsage()).Elem().FieldByName("Maxrss"); field.IsValid() {
		if peak = field.Int() >> 10; runtime.GOOS == "darwin" {
			peak >>= 10
		}
	}
	fmt.Println(int64(took), peak)
	return cmd.ProcessState.ExitCode()
}
