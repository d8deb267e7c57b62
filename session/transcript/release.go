package transcript

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"wavestep/ir/source"
)

// edition goes up with each release that numbers events differently. A build from an archive has no version, only this.
const edition = 2

// Release returns the version of this program, as the Go tool stamped it.
func Release() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// OtherRelease reports whether another release recorded the transcript, so that its numbers may mean other events.
func (h Header) OtherRelease() bool { return h.Wavestep != Release() || h.Edition != edition }

// Releases says which release recorded the transcript and which this is, where they differ.
func (h Header) Releases() string {
	if h.Wavestep == Release() {
		return "the release differs: another release recorded this"
	}
	return fmt.Sprintf("the release differs: wavestep %s recorded this, and this is %s", source.Printable(cmp.Or(h.Wavestep, "of no known version")), Release())
}
