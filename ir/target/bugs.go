package target

import (
	"strings"

	"wavestep/ir/suggest"
)

// Bug is a known compiler bug that can be switched on.
type Bug uint8

// The bugs; [Bug.Symptom] describes each.
const (
	OutArgSwap Bug = iota
	OutArgStoreOrder
	OutArgStaleLoad
	OutArgReturnAttrs
	OutArgNoinline
	OutArgPoisonPointer
	OutArgAlign
	OutArgCallConv
	CoerceTerminator
	CoerceBeforeLandingpad
	WidenNoundef
	DivNarrowSign
	Div24Inexact
	Div64Shrink
	FractInfinity
	FoldDenormal
	RsqNoInfs
	SqrtHalf
	SlicePlacement
	NonNullOffset
	ForwardErase
	R600FrameOffset
	R600LoopPhi
	ReturnAddressUnsaved
)

var bugs = [...]struct {
	name, sample string
	inLLVM22     bool
	symptom      string
}{
	OutArgSwap: {"out-arg-swap", "out-args", true,
		"The body fills the struct in one order and the stub reads it in another, so values swap."},
	OutArgStoreOrder: {"out-arg-store-order", "out-arg-store-order", true,
		"The stub stores in argument order, so the wrong store wins when pointers alias."},
	OutArgStaleLoad: {"out-arg-stale-load", "out-arg-stale-load", true,
		"Moves a store past a load that may read it."},
	OutArgReturnAttrs: {"out-arg-return-attrs", "out-arg-return-attrs", true,
		"Keeps return attributes that do not fit the struct."},
	OutArgNoinline: {"out-arg-noinline", "out-arg-noinline", true,
		"Rewrites a noinline function, whose stub cannot be alwaysinline."},
	OutArgPoisonPointer: {"out-arg-poison-pointer", "out-arg-poison-pointer", true,
		"The stub passes poison for a pointer that the body still stores through, or that is noundef."},
	OutArgAlign: {"out-arg-align", "out-arg-align", true,
		"The stub's store claims more alignment than the store it stands for."},
	OutArgCallConv: {"out-arg-call-conv", "out-arg-call-conv", true,
		"The stub calls the body with the default calling convention, whatever the body's is."},
	CoerceTerminator: {"coerce-terminator", "coerce-terminator", true,
		"Puts a cast after an invoke or callbr."},
	CoerceBeforeLandingpad: {"coerce-before-landingpad", "coerce-before-landingpad", true,
		"Puts a cast before a landingpad."},
	WidenNoundef: {"widen-noundef", "widen-noundef", true,
		"Keeps !noundef on a widened load."},
	DivNarrowSign: {"div-narrow-sign", "div-narrow-sign", true,
		"Sign-extends a narrow quotient to its operands' width."},
	Div24Inexact: {"div24-inexact", "div24-inexact", true,
		"Divides through a float reciprocal for operands too wide for that."},
	Div64Shrink: {"div64-shrink", "div64-shrink", true,
		"Shrinks a 64-bit sdiv whose quotient needs 33 bits."},
	FractInfinity: {"fract-infinity", "fract-infinity", true,
		"Forms fract where the input may be infinite, which turns a number into NaN."},
	FoldDenormal: {"fold-denormal", "fold-denormal", true,
		"Folds arithmetic on a denormal constant in a function that reads denormals as zero."},
	RsqNoInfs: {"rsq-ninf", "rsq-ninf", true,
		"Gives rsq the ninf flag of the square root, so 1/sqrt(0) becomes poison."},
	SqrtHalf: {"sqrt-half", "sqrt-half", true,
		"Calls the float square root on a half, on a CPU without 16-bit instructions."},
	SlicePlacement: {"slice-placement", "slice-placement", true,
		"Slices a phi's input before the invoke that defines it, and rebuilds a vector before a landingpad."},
	NonNullOffset: {"nonnull-offset", "nonnull-offset", true,
		"Drops a cast's test for null after an offset without inbounds, or for a weak symbol."},
	ForwardErase: {"forward-erase", "forward-erase", false,
		"Walks forward and erases at once, so the walk can reach an erased instruction."},
	R600FrameOffset: {"r600-frame-offset", "r600-structs", false,
		"Sizes a frame object by its element count, so structs overlap."},
	R600LoopPhi: {"r600-loop-phi", "r600-loop", false,
		"Passes private values only to direct successors, so loops lose them."},
	ReturnAddressUnsaved: {"return-address-unsaved", "return-address", false,
		"Does not save s[30:31] in a function that calls or clobbers it."},
}

// AllBugs lists every bug.
func AllBugs() []Bug {
	all := make([]Bug, len(bugs))
	for i := range all {
		all[i] = Bug(i)
	}
	return all
}

func (b Bug) String() string { return bugs[b].name }

// Symptom says what goes wrong when the bug is on.
func (b Bug) Symptom() string { return bugs[b].symptom }

// InLLVM22 reports whether LLVM 22.1 has the bug.
func (b Bug) InLLVM22() bool { return bugs[b].inLLVM22 }

// Sample returns the name of the sample that shows the bug.
func (b Bug) Sample() string { return bugs[b].sample }

// Bugs is a set of bugs. The zero set is a correct compiler.
type Bugs uint64

// Has reports whether a bug is on.
func (s Bugs) Has(b Bug) bool { return s&(1<<b) != 0 }

// With returns the set with one more bug.
func (s Bugs) With(b Bug) Bugs { return s | 1<<b }

// String spells the set as the bugs option reads it. The empty set is "".
func (s Bugs) String() string {
	var names []string
	for _, b := range AllBugs() {
		if s.Has(b) {
			names = append(names, b.String())
		}
	}
	return strings.Join(names, ",")
}

// parseBugs reads names separated by commas. "llvm22" stands for all that LLVM 22.1
// has, and "none" for none.
func parseBugs(text string) (Bugs, error) {
	const llvm22 = "llvm22"
	sets, names := map[string]Bugs{"": 0, "none": 0}, []string{llvm22}
	for _, b := range AllBugs() {
		sets[b.String()], names = Bugs(0).With(b), append(names, b.String())
		if b.InLLVM22() {
			sets[llvm22] = sets[llvm22].With(b)
		}
	}
	var all Bugs
	for name := range strings.SplitSeq(text, ",") {
		set, ok := sets[strings.TrimSpace(name)]
		if !ok {
			return 0, suggest.Unknown("bug", name, names, "`wavestep bugs` lists them")
		}
		all |= set
	}
	return all, nil
}
