package generator

import (
	"strings"
	"testing"
)

const storiesAndReviews = `
-- matrices/cart.md --
| ID | Requirement | Title | Acceptance Criteria | Area |
|---|---|---|---|---|
| R-1 | It adds. | Sums | > 5 items | Money |

### R-3: Stock

It *holds* <b>stock</b>:

#### Limits

| Item | Most |
|---|---|
| kettle | 10 |

Given a shelf
-- docs/reviews.md --
| ID | Reviewer | Date | Outcome |
|---|---|---|---|
| R-3 | Ann | 2026-01-01 | approved |
| R-3 | Bo | | pending |
`

func TestPagesShowTheStatement(t *testing.T) {
	out := build(t, shop(t, storiesAndReviews))
	t.Run("PB-MODEL-048: whole, and each part once", func(t *testing.T) {
		checkPage(t, out, "cart/evidence.html", map[string]string{
			"#R-1 .statement p":  "Sums|It adds.|> 5 items",
			"#R-1 td > small":    "Area: Money",
			"#R-3 .statement p":  "Stock|It holds <b>stock</b>:|Limits",
			"#R-3 .statement td": "kettle|10",
			"#R-3 dd":            "a shelf",
			"#R-3 li b":          "pass|pending review",
		})
		checkPage(t, out, "gaps.html", map[string]string{".statement td": "kettle|10", ".steps dd": "a shelf"})
		if !strings.Contains(read(t, out, "assets/search-index.js"), "Item Most kettle 10") {
			t.Error("the search lacks the statement")
		}
	})
	t.Run("PB-MODEL-049: an approval that nothing pins", func(t *testing.T) {
		const note = "No accepted text pins this approval"
		pinned := "-- docs/accepted.json --\n" + `{"version": 1, "requirements": [{"id": "R-3", "text": "Stock"}]}`
		if strings.Count(read(t, out, "cart/evidence.html"), note) != 1 {
			t.Error("the page does not say so once")
		}
		if strings.Contains(read(t, build(t, shop(t, storiesAndReviews, pinned)), "cart/evidence.html"), note) {
			t.Error("the page says so of an accepted text")
		}
	})
}
