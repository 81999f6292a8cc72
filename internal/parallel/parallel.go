// Package parallel spreads independent work over the processor's cores.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work for each index below n, and returns when all calls have.
func For(n int, work func(i int)) {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for {
				i := int(taken.Add(1)) - 1
				if i >= n {
					return
				}
				work(i)
			}
		})
	}
	workers.Wait()
}

// Map calls work for each item, and returns the results in the order of the items.
func Map[T, R any](items []T, work func(T) R) []R {
	results := make([]R, len(items))
	For(len(items), func(i int) { results[i] = work(items[i]) })
	return results
}

// Light is For with work so light that it is handed out a thousand indexes at a time.
func Light(n int, work func(i int)) {
	const batch = 1024
	For((n+batch-1)/batch, func(b int) {
		for i := b * batch; i < min((b+1)*batch, n); i++ {
			work(i)
		}
	})
}

// Try is For with work that can fail. It returns the error of the lowest
// index, so that equal inputs fail alike.
func Try(n int, work func(i int) error) error {
	errs := make([]error, n)
	For(n, func(i int) { errs[i] = work(i) })
	return cmp.Or(errs...)
}
