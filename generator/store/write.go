package store

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/internal/atomicfile"
)

// open reads the project in dir. For a writer it takes the lock first, and the caller must unlock.
func open(ctx context.Context, dir string, opts project.Options, writer bool) (*project.Project, func(), error) {
	unlock := func() {}
	if writer {
		var err error
		unlock, err = project.Lock(ctx, dir)
		if err != nil {
			return nil, nil, err
		}
	}
	p, err := project.Open(dir, opts)
	if err != nil {
		unlock()
	}
	return p, unlock, err
}

// write replaces files by their paths in the project, and returns those that
// changed. The caller holds the lock.
func write(ctx context.Context, p *project.Project, files map[string][]byte) ([]string, error) {
	onDisk := make(map[string][]byte, len(files))
	for name, data := range files {
		onDisk[filepath.Join(p.Root, filepath.FromSlash(name))] = data
	}
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("stopped before anything was written: %w", err)
	}
	atomicfile.Sweep(onDisk)
	changed, err := atomicfile.WriteAll(onDisk)
	if err != nil {
		return nil, fmt.Errorf("%w; make room or mend the permissions, and run the command again", err)
	}
	for i, name := range changed {
		changed[i] = filepath.ToSlash(strings.TrimLeft(strings.TrimPrefix(name, p.Root), `/\`))
	}
	return append([]string{}, changed...), nil
}
