package trace

import (
	"errors"
	"fmt"
)

// ErrPanic is in every error that was a panic.
var ErrPanic = errors.New("internal error")

// Recover, when deferred, turns a panic in a pass on some function into *err, which
// also wraps the panic's value if that is an error.
func Recover(err *error, pass Pass, function fmt.Stringer) {
	switch fault := recover().(type) {
	case nil:
	case error:
		*err = fmt.Errorf("%w in %s on %v: %w", ErrPanic, pass, function, fault)
	default:
		*err = fmt.Errorf("%w in %s on %v: %v", ErrPanic, pass, function, fault)
	}
}
