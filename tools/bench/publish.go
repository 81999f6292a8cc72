package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

var _ = area("publish", benchPublish)

func benchPublish(b *bench) error {
	fresh := filepath.Join(b.scratch, "fresh")
	if _, err := b.time("`init`", process{dir: b.scratch, args: []string{"-C", fresh, "init"}, before: func() error { return emptied(fresh) }}, figure{}); err != nil {
		return err
	}
	if err := b.publish("safety.viz", b.real("safety.viz")); err != nil {
		return err
	}
	for _, each := range []int{100, 1000} {
		dir, err := b.generated(100, each)
		if err != nil {
			return err
		}
		if err := b.publish(fmt.Sprintf("100 modules of %d", each), dir); err != nil {
			return err
		}
	}
	return nil
}

func emptied(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Mkdir(dir, 0o777)
}

// publish times whole publishes, each with its build, to a bare repository on disk.
func (b *bench) publish(name, source string) error {
	dir, err := b.copyOf(source)
	if err != nil {
		return err
	}
	if err := commit(dir); err != nil {
		return err
	}
	remote, previews := filepath.Join(b.scratch, "remote"), 0
	newRemote := func() error {
		if err := emptied(remote); err != nil {
			return err
		}
		return run(remote, "git", "init", "-q", "--bare")
	}
	morePreviews := func() error {
		previews++
		if err := run(dir, b.binary, "publish", "pr", strconv.Itoa(previews+1), "--remote", remote); err != nil {
			return err
		}
		return run(dir, b.binary, "publish", "pr", "1", "--remote", remote)
	}
	for _, step := range []struct {
		work   string
		args   []string
		before func() error
	}{
		{"`publish release` to a new branch", []string{"release"}, newRemote},
		{"`publish release`, unchanged", []string{"release"}, nil},
		{"`publish pr --remove`, among other tiers", []string{"pr", "1", "--remove"}, morePreviews},
	} {
		args := append([]string{"publish", "--remote", remote}, step.args...)
		if _, err := b.time(step.work+", "+name, process{dir: dir, args: args, before: step.before}, figure{}); err != nil {
			return err
		}
	}
	return nil
}
