package source

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

func readReqIF(fsys fs.FS, name string, named registry.Reading) (File, trace.Diagnostics) {
	r := reqifReader{recorder: newRecorder(name, named)}
	content := &reqifContent{things: map[string]*reqifThing{}}
	var err error
	if strings.EqualFold(path.Ext(name), ".reqifz") {
		err = content.parseArchive(fsys, name)
	} else {
		err = content.parseFile(fsys, name)
	}
	if err == nil {
		err = r.addContent(content)
	}
	r.fault(name, err)
	return r.finishRecords("no object has text in ReqIF.Text, so name the attribute that has, " +
		"under `columns.text`; here they are " + listed(r.seen))
}

func (c *reqifContent) parseFile(fsys fs.FS, name string) error {
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("this is not a regular file; name a file")
	case info.Size() > maxReqIF:
		return fmt.Errorf("the file is over the limit of %d MiB; split it", maxReqIF>>20)
	}
	f, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // it was only read
	return c.parse(f, "")
}

func damagedArchive(err error) error {
	return fmt.Errorf("the archive is damaged (%w); export it again, with no password", err)
}

// parseArchive reads each .reqif file in a zip archive, and unpacks nothing else.
func (c *reqifContent) parseArchive(fsys fs.FS, name string) error {
	data, err := textfile.Bytes(fsys, name)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no path is written to
		return damagedArchive(err)
	}
	files := slices.DeleteFunc(archive.File, func(f *zip.File) bool {
		// macOS adds a file of its own, named ._NAME, for each one.
		return !strings.EqualFold(path.Ext(f.Name), ".reqif") || strings.HasPrefix(path.Base(f.Name), "._")
	})
	if len(files) == 0 {
		return errors.New("the archive holds no .reqif file; export it again")
	}
	// Reading fails if a file unpacks to more than the size that it gives.
	var size uint64
	for _, f := range files {
		size += min(f.UncompressedSize64, maxReqIF+1)
	}
	if size > maxReqIF {
		return fmt.Errorf("the archive's .reqif files unpack to over the limit of %d MiB; split it", maxReqIF>>20)
	}
	for _, f := range files {
		in, err := f.Open()
		if err != nil {
			return damagedArchive(err)
		}
		err = c.parse(in, fmt.Sprintf("in %.200q, ", f.Name))
		_ = in.Close() // it was only read
		if err != nil {
			return err
		}
	}
	return nil
}
