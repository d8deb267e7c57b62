package latecgp_test

import (
	"testing"

	"wavestep/passes/internal/passtest"
)

func TestFiles(t *testing.T) { passtest.Run(t, "amdgpu-late-codegenprepare") }
