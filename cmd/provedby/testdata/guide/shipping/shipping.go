// Package shipping prices a delivery, in cents.
package shipping

// Cost returns what it costs to ship an order.
func Cost(total int, island bool) int {
	if island {
		return 900
	}
	if total >= 5000 {
		return 0
	}
	return 400
}
