package ir

import (
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// sample returns a type that fits a pattern, with another type for each variable.
func (pattern *typePattern) sample() *Type {
	bound := []binding{{'I', I64}, {'J', I32}, {'K', I16}, {'L', I8}, {'M', Int(128)}, {'F', Float}, {'G', Double}, {'H', Half},
		{'P', Pointer(PrivateSpace)}, {'Q', Pointer(FlatSpace)}, {'R', Pointer(LocalSpace)}, {'S', Pointer(ConstantSpace)}, {'O', Pointer(GlobalSpace)},
		{'T', Vector(4, I32)}, {'U', Vector(2, I32)}, {'X', Vector(8, I32)}, {'Y', Vector(3, I32)}, {'Z', Vector(5, I32)},
		{'A', Vector(4, I32)}, {'B', Vector(2, I32)}, {'C', Vector(8, I32)}, {'V', Vector(2, I16)}, {'W', Vector(2, Half)}}
	var types []*Type
	for _, slot := range pattern.slots {
		types = append(types, slot.want(bound))
	}
	result := types[0]
	if pattern.results > 1 {
		result = Struct(false, types[:pattern.results]...)
	}
	return Func(result, pattern.variadic, types[pattern.results:]...)
}

func TestFullNamesLeadBackToTheirIntrinsics(t *testing.T) {
	for in := UnknownIntrinsic + 1; int(in) < len(intrinsics); in++ {
		if name := in.fullName(typePatterns()[in].sample()); LookupIntrinsic(name) != in {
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
	var names []string
	var text strings.Builder
	want := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(signatures())) {
		pattern := signatures()[name]
		if unconfirmed.MatchString(name) || slices.Contains(pattern.slots, typeSlot{}) {
			continue
		}
		typ := pattern.sample()
		var params []string
		for i, slot := range pattern.slots[pattern.results:] {
			params = append(params, typ.Fields[i].String())
			if slot.immediate {
				params[i] += " immarg"
			}
		}
		if typ.Variadic {
			params = append(params, "...")
		}
		name = pattern.fullName(name, typ)
		names, want[name] = append(names, name), strings.Join(params, ", ")
		fmt.Fprintf(&text, "declare %v @%s(%s)\n", typ.Elem, name, strings.ReplaceAll(want[name], " immarg", ""))
	}
	cmd := exec.Command(opt, "-S", "-disable-verify")
	cmd.Stdin = strings.NewReader(text.String())
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	otherAttrs := regexp.MustCompile(` (noalias|writeonly|readonly|readnone|noundef|nonnull|returned|align \d+|(captures|range)\(.*?\))`)
	declaration := regexp.MustCompile(`(?m)^declare .* @(\S+?)\((.*)\) #\d+$`)
	got := map[string][]string{}
	for _, match := range declaration.FindAllStringSubmatch(otherAttrs.ReplaceAllString(string(out), ""), -1) {
		got[match[1]] = match
	}
	for _, name := range names {
		if match := got[name]; match == nil || match[2] != want[name] {
			t.Errorf("LLVM has no intrinsic %s(%s); it prints %q", name, want[name], match)
		}
	}
}

// unconfirmed matches the intrinsics that a declaration tells nothing about. LLVM 22 has dropped ldexp, which older
// device libraries call, turns dbg.* into records, and has no attributes for the rest, which may do anything.
var unconfirmed = regexp.MustCompile(`^llvm\.(amdgcn\.ldexp|dbg\.|coro\.(await|destroy|resume)|experimental\.(deoptimize|gc\.statepoint|guard|patchpoint))`)
