package coupon

import "testing"

func TestExpiredCoupon(t *testing.T) {
	old := Coupon{Value: 200, Expired: true}
	if got := old.Discount(); got != 0 {
		t.Errorf("got %d, want 0", got)
	}
}
