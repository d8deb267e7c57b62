package ir

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// sample returns a type that fits an intrinsic's pattern, with another type for each variable.
func (in Intrinsic) sample() *Type {
	bound := []binding{{'I', I64}, {'J', I32}, {'F', Float}, {'G', Double}, {'P', Pointer(PrivateSpace)}, {'Q', Pointer(FlatSpace)},
		{'T', Vector(4, I32)}, {'U', Vector(2, I32)}, {'V', Vector(2, I16)}, {'W', Vector(2, Half)}}
	pattern := typePatterns()[in]
	var types []*Type
	for _, slot := range pattern.slots {
		types = append(types, slot.want(bound))
	}
	result := types[0]
	if pattern.results > 1 {
		result = Struct(false, types[:pattern.results]...)
	}
	return Func(result, false, types[pattern.results:]...)
}

func TestFullNamesLeadBackToTheirIntrinsics(t *testing.T) {
	for in := UnknownIntrinsic + 1; int(in) < len(intrinsics); in++ {
		if name := in.fullName(in.sample()); LookupIntrinsic(name) != in {
			t.Errorf("%s is looked up as %v", name, LookupIntrinsic(name))
		}
	}
	for name, want := range map[string]Intrinsic{"sqrt": NotIntrinsic, "llvm.sqrt.fancy": UnknownIntrinsic, "llvm.memset.p1i8.i64": LLVMMemset} {
		if got := LookupIntrinsic(name); got != want {
			t.Errorf("%s is looked up as %d, want %d", name, got, want)
		}
	}
}

// LLVM gives attributes to a declaration that it recognises, and renames one whose suffixes are wrong.
func TestPatternsAgreeWithLLVM(t *testing.T) {
	opt, err := exec.LookPath("opt-22")
	if err != nil {
		t.Skip("needs opt-22")
	}
	var declarations []string
	for in := UnknownIntrinsic + 1; int(in) < len(intrinsics); in++ {
		if in == GCNLdexp {
			continue // LLVM 22 has dropped it, but older device libraries call it.
		}
		typ := in.sample()
		pattern := typePatterns()[in]
		params := make([]string, len(typ.Fields))
		for i, slot := range pattern.slots[pattern.results:] {
			if params[i] = typ.Fields[i].String(); slot.immediate {
				params[i] += " immarg"
			}
		}
		declarations = append(declarations, fmt.Sprintf("%v @%s(%s)", typ.Elem, in.fullName(typ), strings.Join(params, ", ")))
	}
	cmd := exec.Command(opt, "-S")
	cmd.Stdin = strings.NewReader("declare " + strings.Join(declarations, "\ndeclare "))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	printed := strings.NewReplacer(" noalias", "", " writeonly", "", " readonly", "", " readnone", "", " captures(none)", "",
		" noundef", "", " returned", "").Replace(string(out))
	for _, declaration := range declarations {
		if !strings.Contains(printed, " "+declaration+" #") {
			t.Errorf("LLVM has no intrinsic %s", declaration)
		}
	}
}
