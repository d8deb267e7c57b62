//go:build !linux

package cli

func askForHugePages([]byte) {}
