package cart

import (
	"testing"

	"example.com/shop/coupon"
)

func TestTotalIncludesTax(t *testing.T) {
	if got := Total(1000, coupon.Coupon{}); got != 1200 {
		t.Errorf("got %d, want 1200", got)
	}
}

func TestTotalTakesOffCoupon(t *testing.T) {
	if got := Total(1000, coupon.Coupon{Value: 200}); got != 1000 {
		t.Errorf("got %d, want 1000", got)
	}
}
