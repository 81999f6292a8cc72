package shipping

import "testing"

func TestFreeShipping(t *testing.T) {
	if got := Cost(5000, false); got != 0 {
		t.Errorf("got %d, want 0", got)
	}
}
