//go:build unix

package store

import "golang.org/x/sys/unix"

func osRelease() string {
	var name unix.Utsname
	if unix.Uname(&name) != nil {
		return ""
	}
	return unix.ByteSliceToString(name.Release[:])
}
