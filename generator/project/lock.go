package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// errLocked says that a folder's lock is taken.
var errLocked = errors.New("the folder is locked")

// Lock waits until no other provedby writes in the folder. A writer takes the
// lock before it reads what it will rewrite.
//
// The lock is on the folder itself, not in a file. So it is the same whatever
// the path, user or environment, there is nothing for git to see, and it ends
// with the process.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	for ctx.Err() == nil {
		unlock, err = tryLock(dir)
		if err == nil {
			return unlock, nil
		}
		if !errors.Is(err, errLocked) {
			return nil, fmt.Errorf("lock %s: %w", dir, err)
		}
		time.Sleep(20 * time.Millisecond)
	}
	return nil, fmt.Errorf("lock %s: %w", dir, ctx.Err())
}

// tryLock takes a folder's lock, or returns errLocked.
func tryLock(dir string) (unlock func(), err error) {
	locked, unlock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	// The last holder may have removed the folder, and another may stand in its place.
	if !isAt(locked, dir) {
		unlock()
		return nil, errLocked
	}
	return unlock, nil
}

// isAt reports whether a path leads to the folder.
func isAt(folder fs.FileInfo, dir string) bool {
	now, err := os.Stat(dir)
	return err == nil && os.SameFile(folder, now)
}
