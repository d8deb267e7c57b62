package cli

import (
	"runtime"
	"syscall"
)

// warmHeap is how much of the heap gets huge pages: what the compilation of a large kernel allocates.
const warmHeap = 32 << 20

// askForHugePages spares a short run thousands of page faults, which take a third of its time.
// It marks a block and frees it, so that the next allocations land there.
func askForHugePages() {
	_ = syscall.Madvise(make([]byte, warmHeap), syscall.MADV_HUGEPAGE) // only a hint
	runtime.GC()
}
