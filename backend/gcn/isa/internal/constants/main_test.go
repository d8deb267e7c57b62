package main

import (
	"bytes"
	"os"
	"testing"
)

func TestConstantsAreCurrent(t *testing.T) {
	if written, err := os.ReadFile("../../opcodes.go"); err != nil || !bytes.Equal(written, source()) {
		t.Errorf("run go generate in backend/gcn/isa (%v)", err)
	}
}
