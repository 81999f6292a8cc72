// Package bitset holds sets of small numbers, for filtering long lists without
// copying them.
package bitset

import (
	"iter"
	"math/bits"
)

// Set holds numbers below the size that it was made with.
type Set []uint64

// New returns an empty set for the numbers below n.
func New(n int) Set { return make(Set, n/64+1) }

// Full returns the set of all numbers below n.
func Full(n int) Set {
	s := New(n)
	for i := range s {
		s[i] = ^uint64(0)
	}
	s[n/64] = 1<<(n%64) - 1
	return s
}

// Add puts i in the set.
func (s Set) Add(i int) { s[i>>6] |= 1 << (i & 63) }

// Has reports whether the set holds i, which may be beyond its size.
func (s Set) Has(i int) bool { return i>>6 < len(s) && s[i>>6]&(1<<(i&63)) != 0 }

// Intersect drops what another set of the same size lacks.
func (s Set) Intersect(other Set) {
	for i := range s {
		s[i] &= other[i]
	}
}

// Keep drops the numbers that are not wanted.
func (s Set) Keep(wanted func(int) bool) {
	for i := range s.From(0) {
		if !wanted(i) {
			s[i>>6] &^= 1 << (i & 63)
		}
	}
}

// Len counts the numbers in the set.
func (s Set) Len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// From yields the numbers from start on, in order.
func (s Set) From(start int) iter.Seq[int] {
	return func(yield func(int) bool) {
		mask := ^uint64(0) << (start & 63)
		for w := start >> 6; w < len(s); w, mask = w+1, ^uint64(0) {
			for word := s[w] & mask; word != 0; word &= word - 1 {
				if !yield(w<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// Gather returns the positions in a list of the numbers that a set holds.
func Gather[N ~uint32](s Set, list []N) Set {
	found := New(len(list))
	for w := range found {
		// No branch depends on a bit, since the processor would guess half of them wrong.
		var word uint64
		for bit, n := range list[w<<6 : min((w+1)<<6, len(list))] {
			if int(n>>6) < len(s) {
				word |= (s[n>>6] >> (n & 63) & 1) << (bit & 63)
			}
		}
		found[w] = word
	}
	return found
}
