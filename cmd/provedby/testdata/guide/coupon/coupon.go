// Package coupon says what a coupon is worth.
package coupon

// Coupon has a value in cents.
type Coupon struct {
	Value   int
	Expired bool
}

// Discount returns what the coupon takes off an order.
func (c Coupon) Discount() int {
	if c.Expired {
		return 0
	}
	return c.Value
}
