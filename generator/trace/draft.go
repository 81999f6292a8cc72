package trace

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// A requirement that was drafted from its tests only repeats their names, so they
// cannot prove it. Its source keeps a digest of that text in a column.

// DraftedColumn is the header of that column.
const DraftedColumn = "Drafted"

// DraftDigest returns the digest of a drafted text. Only its letters and digits
// count, so that tidying a draft does not pass for rewriting it.
func DraftDigest(text string) string {
	sum := sha256.Sum256([]byte(Fold(text)))
	return fmt.Sprintf("d%x", sum[:4]) // with a letter first, a spreadsheet takes it for no number
}

// IsDraft reports whether the requirement's text is still the one that was drafted, whatever its Status.
func (r *Requirement) IsDraft() bool {
	return slices.ContainsFunc(r.Columns, func(c Column) bool {
		return strings.EqualFold(c.Name, DraftedColumn) && Fold(c.Value) == DraftDigest(r.Text)
	})
}
