package gate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/provedby/provedby/generator/read/table"
	"github.com/provedby/provedby/generator/trace"
)

// earliestZone is where each day starts first.
var earliestZone = time.FixedZone("UTC+14", 14*60*60)

// futureReviews finds the reviews and manual tests whose date is in the future in every time
// zone. Such a one would count as the latest, and hide the real ones. No waiver excuses it.
func (c *checker) futureReviews() {
	today := c.Now.In(earliestZone).Format(time.DateOnly)
	for _, t := range c.p.Tests {
		if t.Review() != nil {
			day, err := table.Date(t.Review().At) // a stored review has its date as it was written
			if err == nil && day.Format(time.DateOnly) > today {
				c.fail(c.inFuture(t, "review", t.Review().At))
			}
		}
		if t.Manual() != nil && t.Manual().Date > today {
			row := slices.MaxFunc(t.Manual().Rows, func(a, b trace.ManualRow) int { return cmp.Compare(a.Date, b.Date) })
			f := c.inFuture(t, "manual test", row.Date)
			f.File = row.File
			f.Line = row.Line
			c.fail(f)
		}
	}
}

func (c *checker) inFuture(t *trace.Test, kind, date string) Finding {
	f := aboutTest(FutureReview, t, fmt.Sprintf(
		"This %s is dated %s, which is in the future. Write the day on which it was done.", kind, date))
	for _, r := range c.p.Proves(t) {
		f.IDs = append(f.IDs, r.ID)
	}
	return f
}
