package main

import "fmt"

// failure ends an area at its first error, as t.Fatal ends a test. Deferred calls
// still run. It is a panic, so only the area's own goroutine may raise it.
type failure struct{ error }

func failf(format string, args ...any) { check(fmt.Errorf(format, args...)) }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// attempt runs work, and returns the failure that ended it, if any.
func (b *bench) attempt(work func(*bench)) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause
		default:
			panic(cause)
		}
	}()
	work(b)
	return nil
}
