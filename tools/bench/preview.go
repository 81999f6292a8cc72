package main

import (
	"bufio"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/provedby/provedby/internal/atomicfile"
)

// benchPreview times the way from saving a matrix to the event that reloads the pages.
func benchPreview(b *bench) {
	b.preview(10, 50)
	b.preview(100, 100)
	b.preview(1, 10_000)
}

func (b *bench) preview(modules, each int) {
	const matrix = "matrices/module-aaa.md"
	dir := b.copyOf(b.generated(modules, each))
	cmd := exec.Command(b.binary, "-C", dir, "preview", "--listen", "127.0.0.1:0")
	url := start(cmd)
	defer stop(cmd)
	response, err := http.Get(url + ".provedby/builds")
	check(err)
	defer func() { check(response.Body.Close()) }()
	events := bufio.NewScanner(response.Body)
	awaitBuild := func() {
		// An event is a line of data, and an empty line.
		if !events.Scan() || !strings.Contains(events.Text(), `"fault":""`) || !events.Scan() {
			failf("the preview answered %q (%v)", events.Text(), events.Err())
		}
	}
	awaitBuild()
	took := medianOf(b.runs, func() time.Duration {
		time.Sleep(500 * millisecond) // as a person would
		// Written aside, since a busy disk would let the preview build from half a file.
		check(atomicfile.Write(filepath.Join(dir, matrix), changed(dir, matrix, "shall show", "shall display")))
		return timed(awaitBuild)
	})
	work := fmt.Sprintf("`preview`, from a save to the reload, %d × %d requirements", modules, each)
	timeRow(work, took, 300*millisecond)
}
