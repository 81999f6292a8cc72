package reply

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/bits-and-blooms/bitset"
)

// The sizes of a page.
const (
	DefaultLimit = 50
	MaxLimit     = 1000
)

// ByID names one thing.
type ByID struct {
	ID string `path:"id"`
}

// Page asks for a part of a list.
type Page struct {
	Limit  int    `query:"limit" json:"limit,omitzero" minimum:"1" doc:"The most items to return, up to 1000."`
	Cursor string `query:"cursor" json:"cursor,omitempty" doc:"The next_cursor of the page before."`
}

// Size is how many items the page holds.
func (p Page) Size() int { return min(cmp.Or(max(p.Limit, 0), DefaultLimit), MaxLimit) }

// List is a page of items.
type List[T any] struct {
	Items      []T     `json:"items"`
	Total      int     `json:"total" doc:"How many items match, on all pages."`
	NextCursor *string `json:"next_cursor" doc:"Pass it as cursor for the next page. Null on the last."`
}

// Paginate shows a page of the matches, which are positions in a list. A cursor
// holds the ID of the last item shown, so that an ingest between two pages
// neither repeats nor skips an item, and its position, in case it has gone.
func Paginate[M, T any](
	all []M, matches *bitset.BitSet, p Page, id func(M) string, show func(M) T,
) (List[T], error) {
	start := 0
	if p.Cursor != "" {
		position, last, ok := strings.Cut(p.Cursor, "~")
		n, err := strconv.Atoi(position)
		if !ok || err != nil || n < 0 {
			return List[T]{}, ErrCursor
		}
		start = resume(all, n, func(m M) bool { return id(m) == last })
	}
	list := List[T]{Items: []T{}, Total: int(matches.Count())}
	var shown uint
	for i, more := matches.NextSet(uint(start)); more; i, more = matches.NextSet(i + 1) {
		if len(list.Items) == p.Size() {
			list.NextCursor = new(fmt.Sprint(shown, "~", id(all[shown])))
			break
		}
		list.Items = append(list.Items, show(all[i]))
		shown = i
	}
	return list, nil
}

// PaginateAll returns a page of a list, with no filter.
func PaginateAll[T any](all []T, p Page, id func(T) string) (List[T], error) {
	return Paginate(all, bitset.New(uint(len(all))).SetAll(), p, id, func(item T) T { return item })
}

// ErrCursor refuses a cursor.
var ErrCursor = Refuse(InvalidRequest,
	"the cursor is none that this list gave out; pass a next_cursor, or leave it out")

// resume returns the position after the last item shown, which stood at n.
func resume[M any](all []M, n int, isLast func(M) bool) int {
	n = min(n, len(all))
	for step := range all {
		i := (n + step) % len(all)
		if isLast(all[i]) {
			return i + 1
		}
	}
	return n
}
