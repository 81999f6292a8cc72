//go:build !linux && !darwin

package staging

import "errors"

// exchange fails where the system cannot swap two folders in one step.
func exchange(_, _ string) error { return errors.ErrUnsupported }
