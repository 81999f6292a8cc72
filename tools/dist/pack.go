package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"path/filepath"
	"time"
)

// format is a kind of archive, with the name that the program has in it.
type format struct {
	program, extension string
	pack               func([]member) ([]byte, error)
}

var (
	tarFormat = format{"provedby", ".tar.gz", packTar}
	zipFormat = format{"provedby.exe", ".zip", packZip}
)

// member is a file at the top of an archive.
type member struct {
	path string
	mode fs.FileMode
	data []byte
}

// packed is every member's time, so that an archive depends on no clock.
var packed = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func packTar(members []member) ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	w := tar.NewWriter(compressor)
	for _, m := range members {
		header := &tar.Header{Name: filepath.Base(m.path), Mode: int64(m.mode), Size: int64(len(m.data)), ModTime: packed}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), compressor.Close())
	return out.Bytes(), err
}

func packZip(members []member) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, m := range members {
		header := &zip.FileHeader{Name: filepath.Base(m.path), Method: zip.Deflate, Modified: packed}
		header.SetMode(m.mode)
		file, err := w.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}
