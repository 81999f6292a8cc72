package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/provedby/provedby/generator/trace"
)

// app is what the commands share: the global flags and the streams. -C has
// changed the working folder before a command runs, so the project is always ".".
type app struct {
	config   string
	matrices string
	verbose  bool
	// reports, partial and json are set only on the commands that ask for their flags.
	reports []string
	partial bool
	json    bool

	// stdout is the file itself, so that a suite can inherit it. Code that writes
	// to it directly must return the error of a failed write.
	stdout, stderr io.Writer
	// stop ends the command's context.
	stop context.CancelCauseFunc
}

// errCheckFailed ends a command with exit code 1, and prints nothing. It is for a
// command that has already said why.
var errCheckFailed = errors.New("the check failed")

// failedCheck is an error that is printed, and gives exit code 1.
type failedCheck struct{ error }

func (f failedCheck) Unwrap() []error { return []error{f.error, errCheckFailed} }

func newRoot(a *app) *cobra.Command {
	var dir string
	root := &cobra.Command{
		Use:   "provedby",
		Short: "Show which requirements the tests prove, and which they do not",
		Long: `provedby reads requirement matrices and test reports, gives each requirement a
verdict, and builds a link-checked evidence site.

Exit codes: 0 done, 1 a check failed, 2 wrong usage, unusable input or a
failed write.`,
		Example: `  provedby init
  provedby status --report junit.xml
  provedby build --report junit.xml`,
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			if dir == "" {
				return nil
			}
			if err := os.Chdir(dir); err != nil {
				return fmt.Errorf("%w; give -C a folder that exists", err)
			}
			return nil
		},
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&dir, "directory", "C", "", "work as if started in `DIR`")
	flags.StringVar(&a.config, "config", "",
		"the registry `FILE` (default: provedby.yaml, config.yaml or site/config.json)")
	flags.StringVar(&a.matrices, "matrices", "",
		"the `DIR` of the matrices (default: $REQUIREMENTS_SRC, else the registry's)")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "print every warning")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	a.addCommands(root)
	return root
}

// run runs a command line, and returns its exit code.
func run(ctx context.Context, args []string) int {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	a := &app{stdout: os.Stdout, stderr: os.Stderr, stop: stop}
	root := newRoot(a)
	root.SetArgs(args)
	root.SetOut(watchedStdout{a})
	err := root.ExecuteContext(ctx)
	// Output that was cut short gives exit code 2, whatever the command returned.
	failure := failedWrite(context.Cause(ctx), err)
	if failure != nil {
		a.notef("provedby: error: %v; the output is not whole, so send it where it can be written\n", failure)
		return 2
	}
	if err == nil {
		return 0
	}
	if diags, ok := errors.AsType[trace.Diagnostics](err); ok {
		a.diagnose(diags)
	} else if err != errCheckFailed { //nolint:errorlint // only the bare sentinel has nothing to add
		a.notef("provedby: error: %s\n", printable(err.Error()))
	}
	if errors.Is(err, errCheckFailed) {
		return 1
	}
	return 2
}
