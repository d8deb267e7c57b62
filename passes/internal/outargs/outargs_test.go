package outargs_test

import (
	"testing"

	"wavestep/passes/internal/passtest"
)

func TestFiles(t *testing.T) { passtest.Run(t, "amdgpu-rewrite-out-arguments") }
