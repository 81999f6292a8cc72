//go:build unix

package project

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// lockFolder locks the folder that dir leads to and describes it, or returns errLocked.
func lockFolder(dir string) (locked fs.FileInfo, unlock func(), err error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, nil, err
	}
	unlock = func() { _ = folder.Close() } // nothing was written through it
	locked, err = folder.Stat()
	if err == nil {
		err = unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	}
	if errors.Is(err, unix.EWOULDBLOCK) {
		err = errLocked
	}
	if err != nil {
		unlock()
		return nil, nil, err
	}
	return locked, unlock, nil
}
