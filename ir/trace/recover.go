package trace

import "fmt"

// Recover, when deferred, turns a panic in a pass on some function into *err, which
// wraps the panic's value if that is an error.
func Recover(err *error, pass Pass, function fmt.Stringer) {
	switch fault := recover().(type) {
	case nil:
	case error:
		*err = fmt.Errorf("internal error in %s on %v: %w", pass, function, fault)
	default:
		*err = fmt.Errorf("internal error in %s on %v: %v", pass, function, fault)
	}
}
