package gate

import (
	"fmt"
	"time"

	"github.com/provedby/provedby/generator/read/table"
)

// earliestZone is where each day starts first.
var earliestZone = time.FixedZone("UTC+14", 14*60*60)

// futureReviews finds the reviews whose date is in the future in every time zone. Such a
// review would count as the reviewer's latest, and hide the real ones. No waiver excuses it.
func (c *checker) futureReviews() {
	today := c.Now.In(earliestZone).Format(time.DateOnly)
	for _, t := range c.p.Tests {
		if t.Review == nil {
			continue
		}
		day, err := table.Date(t.Review.At) // a stored review has its date as it was written
		if err != nil || day.Format(time.DateOnly) <= today {
			continue
		}
		f := aboutTest(FutureReview, t, fmt.Sprintf(
			"This review is dated %s, which is in the future. Write the day on which it was done.", t.Review.At))
		for _, r := range c.p.Proves(t) {
			f.IDs = append(f.IDs, r.ID)
		}
		c.fail(f)
	}
}
