package llvm

import (
	"strings"
	"testing"

	"wavestep/session/internal/dump"
)

func TestMetadataArgumentsGetTheModulesNumbers(t *testing.T) {
	const (
		head = "define i32 @f() {\n"
		call = "  %r = call i32 @llvm.read_register.i32(metadata "
		tail = ")\n  ret i32 %r\n"
	)
	got := renumbered(dump.ParseIR(head+call+"!18"+tail), dump.ParseIR(head+call+"!17"+tail+"}\n"))
	if !strings.Contains(got, "(metadata !18)") {
		t.Errorf("got\n%s", got)
	}
}
