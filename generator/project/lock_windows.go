package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// lockFolder locks the folder that dir leads to and describes it, or returns errLocked.
//
// Windows cannot lock a folder. The lock is an event that is named after the
// folder's identity, and whoever creates it holds it. All users and sessions see
// it, and the system removes it with its last handle.
func lockFolder(dir string) (locked fs.FileInfo, unlock func(), err error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = folder.Close() }() // it was only read
	locked, err = folder.Stat()
	if err != nil {
		return nil, nil, err
	}
	var id windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(windows.Handle(folder.Fd()), &id); err != nil {
		return nil, nil, err
	}
	name := fmt.Sprintf(`Global\provedby-%x-%x-%x`, id.VolumeSerialNumber, id.FileIndexHigh, id.FileIndexLow)
	event, err := windows.CreateEvent(nil, 0, 0, windows.StringToUTF16Ptr(name))
	unlock = func() { _ = windows.CloseHandle(event) } // nothing waits on it
	switch {
	case errors.Is(err, windows.ERROR_ALREADY_EXISTS):
		unlock()
		return nil, nil, errLocked
	case errors.Is(err, windows.ERROR_ACCESS_DENIED): // it is another user's
		return nil, nil, errLocked
	case err != nil:
		return nil, nil, err
	}
	return locked, unlock, nil
}
