// Command provedby shows which requirements the tests prove, and which they do not.
//
// Usage:
//
//	provedby [-C DIR] COMMAND [flags]
//
// Results go to stdout and diagnostics to stderr. The exit code is 0 when the
// work is done, 1 when a check failed, and 2 for wrong usage, unusable input or
// a failed write. `provedby help COMMAND` describes each command.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	_ "github.com/provedby/provedby/internal/gcpace"
)

// version is set when a release is linked.
var version string

func main() {
	// The first signal lets a command clean up. A second one ends it.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:]))
}

func currentVersion() string {
	info, ok := debug.ReadBuildInfo()
	if ok && version == "" {
		return info.Main.Version
	}
	return version
}
