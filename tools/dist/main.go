// Command dist builds the release archives and their checksums. The same
// source, version and Go release give the same bytes on any machine.
//
//	go run ./tools/dist [-version v1.2.3] [-targets linux/amd64,...] [-out dist]
//
// Run it from the root of the repository.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/provedby/provedby/internal/atomicfile"
	"github.com/provedby/provedby/internal/git"
)

const allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

// release is one run's work.
type release struct {
	root, out string
	version   string
	targets   []string
	trimpath  bool
}

func main() {
	r := release{root: "."}
	flag.StringVar(&r.out, "out", "dist", "the `folder` for the archives")
	flag.StringVar(&r.version, "version", "", "the `version` to build in (default: git describe)")
	flag.BoolVar(&r.trimpath, "trimpath", true,
		"leave this machine's paths out; false reuses the build cache, but is not reproducible")
	targets := flag.String("targets", allTargets, "the `os/arch` pairs, with commas between")
	flag.Parse()
	r.targets = strings.Split(*targets, ",")
	if err := r.build(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

var plainVersion = regexp.MustCompile(`^[0-9A-Za-z.+_-]+$`)

func (r release) build(ctx context.Context) (err error) {
	if r.version == "" {
		r.version, err = git.Run(ctx, r.root, "describe", "--tags", "--match=v[0-9]*", "--always", "--dirty")
		if err != nil {
			return fmt.Errorf("%w; name the version with -version", err)
		}
	}
	if !plainVersion.MatchString(r.version) {
		return fmt.Errorf("%q is no version; write it as v1.2.3", r.version)
	}
	work, err := os.MkdirTemp("", "provedby-dist-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(work)) }()

	var checksums []byte
	for _, target := range r.targets {
		name, archive, err := r.archive(ctx, work, target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := atomicfile.Write(filepath.Join(r.out, name), archive); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(r.out, name))
	}
	return atomicfile.Write(filepath.Join(r.out, "checksums.txt"), checksums)
}

// archive compiles and packs one target. Its name holds no version, so that
// GitHub's releases/latest/download/NAME finds it.
func (r release) archive(ctx context.Context, work, target string) (name string, data []byte, err error) {
	goos, goarch, _ := strings.Cut(target, "/")
	if goos == "" || goarch == "" {
		return "", nil, errors.New("write a target as os/arch, such as linux/amd64")
	}
	format := tarFormat
	if goos == "windows" {
		format = zipFormat
	}
	binary := filepath.Join(work, format.program)
	cmd := exec.CommandContext(ctx, "go", "build", fmt.Sprint("-trimpath=", r.trimpath), "-buildvcs=false",
		"-ldflags=-s -w -X main.version="+r.version, "-o", binary, "./cmd/provedby")
	cmd.Dir = r.root
	cmd.Stderr = os.Stderr
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch,
		"GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOWORK=off")
	if err := cmd.Run(); err != nil {
		return "", nil, err
	}
	members := []member{
		{path: binary, mode: 0o755},
		{path: filepath.Join(r.root, "LICENSE"), mode: 0o644},
		{path: filepath.Join(r.root, "README.md"), mode: 0o644},
	}
	for i, m := range members {
		members[i].data, err = os.ReadFile(m.path)
		if err != nil {
			return "", nil, err
		}
	}
	data, err = format.pack(members)
	return "provedby_" + goos + "_" + goarch + format.extension, data, err
}
