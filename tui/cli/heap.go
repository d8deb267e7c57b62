package cli

import (
	"runtime"
	"runtime/debug"
)

// headroom is how much the heap may grow before it is first collected: what the compilation of a large kernel allocates.
const headroom = 48 << 20

// prepareHeap spares a short run the garbage collector and thousands of page faults, which would take half its time.
// It returns a block that makes the collector wait, as long as it is kept. Its pages are never touched, so it takes no memory.
func prepareHeap() (ballast []byte) {
	// The one collection here is quickest on one thread.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	askForHugePages(make([]byte, headroom))
	ballast = make([]byte, headroom)
	runtime.GC() // frees the first block, so that the next allocations land there
	return ballast
}
