// Package gcpace paces the garbage collector for a program that builds one
// large model. The default, a collection each time the heap doubles, collects
// too often while the heap is small and takes too much room once it is large.
// Importing the package starts the pacing, unless GOGC or GOMEMLIMIT is set.
package gcpace

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// Between two collections the heap may grow by room, or by leastPercent if that is more.
// Twice the room saves a large build a tenth of its time, and costs it a fifth more memory.
const (
	room         = 72 << 20
	leastPercent = 30
)

// mayDouble says that the heap may also grow by as much as is live.
var mayDouble atomic.Bool

// FavourSpeed is for a service, whose answers count for more than its peak of memory.
func FavourSpeed() { mayDouble.Store(true) }

func init() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		pace(struct{}{})
	}
}

// pace sets when the next collection starts, and runs again after it.
func pace(struct{}) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := sample[0].Value.Uint64()
	debug.SetGCPercent(percent(live))
	// A cleanup can run late, and a small heap's percent would let a larger one grow manyfold.
	limit := int64(math.MaxInt64)
	if live < room {
		limit = 3 * room
	}
	debug.SetMemoryLimit(limit)
	// Nothing refers to this object, so the next collection frees it and runs its cleanup.
	runtime.AddCleanup(new([64]byte), pace, struct{}{})
}

// percent returns the GOGC that gives a heap its room.
func percent(live uint64) int {
	const smallestHeap = 4 << 20 // the runtime takes a smaller heap to be of this size
	least := leastPercent
	if mayDouble.Load() {
		least = 100
	}
	return max(least, int(100*room/max(live, smallestHeap)))
}
