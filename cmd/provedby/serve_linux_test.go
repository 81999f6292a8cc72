package main

import (
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
)

// A limit on the size of the process's files stands in for the disk's.
func TestAFullDiskLosesNothing(t *testing.T) {
	t.Attr("requirement", "PB-QA-027")
	dir := servedProject(t)
	s := startServing(t, dir)
	limit := func(size uint64) {
		err := unix.Prlimit(s.process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil)
		if err != nil {
			t.Fatal(err)
		}
	}
	statuses := []int{s.post(t, "before", 10)}
	limit(256 << 10)
	statuses = append(statuses, s.post(t, "refused", 5000))
	whileFull := s.runs(t)
	limit(unix.RLIM_INFINITY)
	statuses = append(statuses, s.post(t, "after", 5000))
	s.kill()
	if diff := cmp.Diff([]any{statuses, whileFull, startServing(t, dir).runs(t)}, []any{
		[]int{http.StatusOK, http.StatusInsufficientStorage, http.StatusOK}, map[string]int{"before": 10},
		map[string]int{"before": 10, "after": 5000},
	}); diff != "" {
		t.Error(diff)
	}
}
