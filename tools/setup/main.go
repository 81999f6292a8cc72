// Command setup installs what the checks need and the machine lacks.
//
// Usage:
//
//	go run ./tools/setup browser|linters
//
// A browser and Node.js come from the system's packages. The linters go to
// .cache/tools, and the npm packages to node_modules.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/provedby/provedby/internal/browsertest"
)

func main() {
	steps := map[string]func() error{"browser": browser, "linters": linters}
	if len(os.Args) != 2 || steps[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: setup browser|linters")
		os.Exit(2)
	}
	if err := errors.Join(steps[os.Args[1]](), nodeModules()); err != nil {
		fmt.Fprintln(os.Stderr, "setup:", err)
		os.Exit(1)
	}
}

func has(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func run(args ...string) error {
	fmt.Println(strings.Join(args, " "))
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

func browser() error {
	if browsertest.Find() != "" {
		return nil
	}
	fmt.Println("No Chrome or Chromium was found, and the browser tests need one. Installing Chromium.")
	return install("chromium", "--cask google-chrome")
}

// installers are the commands of the package managers of Linux.
var installers = []string{
	"apt-get update && apt-get install -y", "dnf install -y", "apk add", "pacman -S --noconfirm", "zypper install -y",
}

// install installs a package with the system's package manager. Homebrew has its own names.
func install(name, homebrew string) error {
	for _, commands := range installers {
		if !has(strings.Fields(commands)[0]) {
			continue
		}
		command := []string{"env", "DEBIAN_FRONTEND=noninteractive", "sh", "-c", commands + " " + name}
		if os.Geteuid() != 0 {
			command = append([]string{"sudo"}, command...)
		}
		return run(command...)
	}
	if has("brew") {
		return run(strings.Fields("brew install " + homebrew)...)
	}
	return fmt.Errorf("no package manager was found; install %s yourself", name)
}

// nodeModules installs the npm packages, unless they are newer than the lock file.
func nodeModules() error {
	installed, err := os.Stat("node_modules/.package-lock.json")
	lock, lockErr := os.Stat("package-lock.json")
	if err == nil && lockErr == nil && !installed.ModTime().Before(lock.ModTime()) {
		return nil
	}
	if !has("npm") {
		if err := install("npm", "node"); err != nil {
			return err
		}
	}
	return run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
}

// linters takes conda-forge's builds where micromamba is at hand, and compiles them elsewhere.
func linters() error {
	prefix, err := filepath.Abs(".cache/tools")
	if err != nil || (has("golangci-lint") && has("actionlint")) {
		return err
	}
	if has("micromamba") {
		return run("micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge",
			"golangci-lint=2.12.2", "actionlint=1.7.12", "shellcheck")
	}
	return errors.Join(os.Setenv("GOBIN", filepath.Join(prefix, "bin")),
		run("go", "install", "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2"),
		run("go", "install", "github.com/rhysd/actionlint/cmd/actionlint@v1.7.12"))
}
