package parallel_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/provedby/provedby/internal/parallel"
)

func TestEachIndexIsWorkedOnOnce(t *testing.T) {
	for name, spread := range map[string]func(int, func(int)){"For": parallel.For, "Light": parallel.Light} {
		for _, n := range []int{0, 1, 1024, 1025, 5000} {
			calls := make([]int, n)
			spread(n, func(i int) { calls[i]++ })
			if !slices.Equal(calls, slices.Repeat([]int{1}, n)) {
				t.Errorf("%s(%d) left out an index, or repeated one", name, n)
			}
		}
	}
}

func TestMapKeepsTheOrder(t *testing.T) {
	if got := parallel.Map([]int{3, 1, 2}, strconv.Itoa); !slices.Equal(got, []string{"3", "1", "2"}) {
		t.Errorf("got %q, want 3, 1 and 2", got)
	}
}

func TestTryReturnsTheErrorOfTheLowestIndex(t *testing.T) {
	err := parallel.Try(1000, func(i int) error {
		if i < 7 {
			return nil
		}
		return fmt.Errorf("index %d", i)
	})
	if err == nil || err.Error() != "index 7" {
		t.Errorf("got %v, want index 7", err)
	}
}
