// Command gotest runs `go test -json`, keeps its report, and prints what a
// person needs: each package's result, the output of what failed or skipped,
// and the totals.
//
// Usage:
//
//	go run ./tools/gotest [-report FILE] -- [go test arguments]
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	report := flag.String("report", os.DevNull, "where to keep the report")
	flag.Parse()
	if err := run(*report, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "gotest:", err)
		os.Exit(1)
	}
}

func run(report string, args []string) error {
	if err := os.MkdirAll(filepath.Dir(report), 0o777); err != nil {
		return err
	}
	file, err := os.Create(report)
	if err != nil {
		return err
	}
	cmd := exec.Command("go", append([]string{"test", "-json", "-timeout", "30m"}, args...)...)
	cmd.Stderr = os.Stderr
	events, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return errors.Join(err, file.Close())
	}
	return errors.Join(summarise(io.TeeReader(events, file)), cmd.Wait(), file.Close())
}

func summarise(events io.Reader) error {
	counts, output := map[string]int{}, map[[2]string]string{}
	lines := bufio.NewScanner(events)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		var e struct{ Action, Package, Test, Output string }
		if json.Unmarshal(lines.Bytes(), &e) != nil {
			fmt.Println(lines.Text())
			continue
		}
		key := [2]string{e.Package, e.Test}
		switch {
		case e.Test == "" && e.Action == "fail": // a test that never ended has the reason
			for other, text := range output {
				if other[0] == e.Package {
					fmt.Print(text)
				}
			}
		case e.Test == "":
			if e.Output != "PASS\n" && !strings.Contains(e.Output, "no test") {
				fmt.Print(e.Output)
			}
		case e.Action == "output":
			output[key] += e.Output
		case e.Action == "pass" || e.Action == "fail" || e.Action == "skip":
			if counts[e.Action]++; e.Action != "pass" {
				fmt.Print(output[key])
			}
			delete(output, key)
		}
	}
	fmt.Printf("%d passed, %d failed, %d skipped\n", counts["pass"], counts["fail"], counts["skip"])
	return lines.Err()
}
