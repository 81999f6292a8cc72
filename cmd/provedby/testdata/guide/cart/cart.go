// Package cart adds up an order, in cents.
package cart

import "example.com/shop/coupon"

// Total returns the price with tax, less the coupon.
func Total(price int, c coupon.Coupon) int {
	return price*120/100 - c.Discount()
}
