package transcript

import "runtime/debug"

// Release returns the version of this program, as the Go tool stamped it.
func Release() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
