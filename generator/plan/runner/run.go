package runner

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/suite"
	"github.com/provedby/provedby/internal/shell"
)

// ReportFile returns the path of the runner's report, which starts with stem.
func (r *Runner) ReportFile(stem string) string { return stem + r.extension }

// Run runs a command line from Args in dir, with no shell. It has the runner write a report to file.
func (r *Runner) Run(ctx context.Context, args []string, dir, file string, stdout, stderr io.Writer) error {
	args = withoutBatchFile(slices.Concat(r.program, fill(r.reportArgs, file), args[len(r.program):]))
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(cmd.Environ(), r.Env, fill(r.reportEnv, file))
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.WaitDelay = shell.WaitDelay
	if r == Go {
		return runAndKeepOutput(cmd, file)
	}
	return cmd.Run()
}

func fill(templates []string, file string) (filled []string) {
	for _, template := range templates {
		filled = append(filled, strings.ReplaceAll(template, suite.Placeholder, file))
	}
	return filled
}

// withoutBatchFile starts npx through node on Windows. There npx is a batch file,
// whose arguments cmd.exe would read as code.
func withoutBatchFile(args []string) []string {
	program, _ := exec.LookPath(args[0]) // a missing program is reported when it is run
	if args[0] != "npx" || !strings.EqualFold(filepath.Ext(program), ".cmd") {
		return args
	}
	script := filepath.Join(filepath.Dir(program), "node_modules/npm/bin/npx-cli.js")
	return append([]string{"node", script}, args[1:]...)
}

func runAndKeepOutput(cmd *exec.Cmd, file string) error {
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	cmd.Stdout = io.MultiWriter(out, cmd.Stdout)
	ended := cmd.Run()
	return cmp.Or(out.Close(), ended)
}
