package project

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"strings"
)

// hashPrefix opens each SHA-256 that provedby writes.
const hashPrefix = "sha256:"

// Hash returns the SHA-256 of a regular file of the project.
func (p *Project) Hash(file string) (string, error) {
	info, err := fs.Stat(p.FS, file)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", &fs.PathError{Op: "read", Path: file, Err: errors.New("this is not a regular file")}
	}
	f, err := p.FS.Open(file)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.CopyN(hash, f, info.Size()) // with the size, a small file gets a small buffer
	return hashPrefix + hex.EncodeToString(hash.Sum(nil)), errors.Join(err, f.Close())
}

// SameHash reports whether a stored SHA-256, in any spelling, is the one that Hash gave.
func SameHash(stored, hash string) bool {
	return hashPrefix+strings.TrimPrefix(strings.ToLower(stored), hashPrefix) == hash
}
