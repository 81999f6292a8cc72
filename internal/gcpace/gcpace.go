// Package gcpace paces the garbage collector for a program that builds one
// large model. The default, a collection each time the heap doubles, collects
// too often while the heap is small and takes too much room once it is large.
// Importing the package starts the pacing, unless GOGC or GOMEMLIMIT is set.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/provedby/provedby/internal/gcpace/ballast"
)

// The heap may grow by as much as is live before the next collection, within
// these bounds, and always by leastPercent.
const (
	leastRoom    = 80 << 20
	mostRoom     = 220 << 20
	leastPercent = 40
)

func init() {
	ballast.Ballast = nil
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		pace(struct{}{})
	}
}

func pace(struct{}) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	debug.SetGCPercent(percent(sample[0].Value.Uint64()))
	// The next collection frees this, and so calls pace again.
	runtime.AddCleanup(new([64]byte), pace, struct{}{})
}

func percent(live uint64) int {
	const smallestHeap = 4 << 20 // the runtime scales this by the percentage too
	room := min(max(live, leastRoom), mostRoom)
	return max(leastPercent, int(100*room/max(live, smallestHeap)))
}
