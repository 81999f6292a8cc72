package main

import (
	"fmt"
	"path/filepath"
	"strconv"
)

func benchPublish(b *bench) {
	fresh := b.dir()
	b.time("`init`", process{dir: fresh, before: func() { remove(fresh, "*") }}, "init")
	b.publish("safety.viz", b.real("safety.viz"))
	for _, each := range []int{100, 1000} {
		b.publish(fmt.Sprintf("100 modules of %d", each), b.generated(100, each))
	}
}

// publish times whole publishes, each with its build, to a bare repository on disk.
func (b *bench) publish(name, source string) {
	dir := b.committed(source)
	remote := filepath.Join(b.scratch, "remote")
	newRemote := func() {
		remove(remote)
		run(b.scratch, "git", "init", "-q", "--bare", remote)
	}
	previews := 1
	morePreviews := func() {
		previews++
		run(dir, b.binary, "publish", "pr", strconv.Itoa(previews), "--remote", remote)
		run(dir, b.binary, "publish", "pr", "1", "--remote", remote)
	}
	b.time("`publish release` to a new branch, "+name, process{dir: dir, before: newRemote},
		"publish", "release", "--remote", remote)
	b.time("`publish release`, unchanged, "+name, process{dir: dir}, "publish", "release", "--remote", remote)
	b.time("`publish pr --remove`, among other channels, "+name, process{dir: dir, before: morePreviews},
		"publish", "pr", "1", "--remove", "--remote", remote)
}
