package cli

import "syscall"

func askForHugePages(block []byte) {
	_ = syscall.Madvise(block, syscall.MADV_HUGEPAGE) // only a hint
}
