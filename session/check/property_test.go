package check_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"wavestep/session/check"
)

// writer makes a random function out of the patterns that the passes rewrite, chained
// so that one's result feeds the next, across branches and loops.
type writer struct {
	*rand.Rand
	text   strings.Builder
	lanes  int
	values map[string][]string // those in scope, by scalar type
	block  string
	names  int
}

var (
	intTypes   = []string{"i8", "i16", "i32", "i64"}
	floatTypes = []string{"half", "float", "double"}
)

func (w *writer) one(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.text, format+"\n", args...) }

func (w *writer) shaped(scalar string) string {
	if w.lanes == 1 {
		return scalar
	}
	return fmt.Sprintf("<%d x %s>", w.lanes, scalar)
}

func (w *writer) constant(scalar string, value any) string {
	if w.lanes == 1 {
		return fmt.Sprint(value)
	}
	return fmt.Sprintf("splat (%s %v)", scalar, value)
}

// use returns a value of a type, mostly a recent one.
func (w *writer) use(scalar string) string {
	values := w.values[scalar]
	return values[max(w.IntN(len(values)), w.IntN(len(values)))]
}

func (w *writer) def(scalar, format string, args ...any) string {
	w.names++
	name := fmt.Sprintf("%%v%d", w.names)
	w.line("  %s = %s", name, fmt.Sprintf(format, args...))
	w.values[scalar] = append(w.values[scalar], name)
	return name
}

// narrow returns an integer whose high bits are known.
func (w *writer) narrow(scalar string, bits int) string {
	t, x, drop := w.shaped(scalar), w.use(scalar), w.constant(scalar, w.IntN(bits-1))
	switch w.IntN(3) {
	case 0:
		return w.def(scalar, "lshr %s %s, %s", t, x, drop)
	case 1:
		return w.def(scalar, "ashr %s %s, %s", t, w.def(scalar, "shl %s %s, %s", t, x, drop), drop)
	}
	return x
}

func (w *writer) integer() {
	i := w.IntN(len(intTypes))
	scalar, bits := intTypes[i], 8<<i
	t := w.shaped(scalar)
	switch w.IntN(5) {
	case 0:
		w.def(scalar, "%s %s %s, %s", w.one("mul", "mul", "add", "xor", "sub"), t, w.narrow(scalar, bits), w.narrow(scalar, bits))
	case 1, 2:
		divisor := w.def(scalar, "or %s %s, %s", t, w.narrow(scalar, bits), w.constant(scalar, 1))
		w.def(scalar, "%s %s %s, %s", w.one("udiv", "sdiv", "urem", "srem"), t, w.narrow(scalar, bits), divisor)
	case 3:
		picked := w.def(scalar, "select %s %s, %s %s, %[3]s %[5]s", w.shaped("i1"), w.use("i1"), t, w.constant(scalar, 1+w.IntN(7)), w.constant(scalar, 1+w.IntN(7)))
		w.def(scalar, "%s %s %s, %s", w.one("add", "mul", "sdiv", "urem", "shl", "and"), t, w.constant(scalar, w.IntN(100)), picked)
	case 4:
		w.def("i1", "icmp %s %s %s, %s", w.one("eq", "slt", "ugt"), t, w.use(scalar), w.use(scalar))
		if other := intTypes[w.IntN(i+1)]; other != scalar {
			w.def(scalar, "%s %s %s to %s", w.one("sext", "zext"), w.shaped(other), w.use(other), t)
		}
	}
}

func (w *writer) float() {
	scalar := w.one("float", "float", "float", w.one(floatTypes...))
	t := w.shaped(scalar)
	flags := func() string { return w.one("", "", "contract", "arcp", "afn", "contract afn", "nsz", "nnan ninf") }
	accuracy := func() string { return w.one("", ", !fpmath !{float 1.0}", ", !fpmath !{float 2.5}") }
	switch w.IntN(5) {
	case 0:
		w.def(scalar, "call %s %s @llvm.sqrt(%[2]s %s)%s", flags(), t, w.use(scalar), accuracy())
		fallthrough
	case 1:
		w.def(scalar, "fdiv %s %s %s, %s%s", flags(), t, w.one(w.use(scalar), w.constant(scalar, "1.0"), w.constant(scalar, "-1.0")), w.use(scalar), accuracy())
	case 2:
		w.def(scalar, "%s %s %s %s, %s", w.one("fadd", "fmul", "fsub"), flags(), t, w.use(scalar), w.use(scalar))
	case 3:
		w.def("i1", "fcmp %s %s %s, %s", w.one("olt", "ueq", "oge"), t, w.use(scalar), w.use(scalar))
	case 4:
		w.def("i32", "call %s @llvm.fptosi.sat(%s %s)", w.shaped("i32"), t, w.use(scalar))
	}
}

// region wraps some instructions in a branch or a loop, out of which one value comes.
func (w *writer) region() {
	scalar := w.one("i8", "i8", "i16", "i32", "i64", "float", "double")
	t, before, from := w.shaped(scalar), w.use(scalar), w.block
	inside, after := fmt.Sprint("inside", w.names), fmt.Sprint("after", w.names)
	scope := maps.Clone(w.values)
	if w.IntN(3) == 0 {
		w.line("  br label %%%s\n%[1]s:\n  %%%[1]s.n = phi i32 [0, %%%s], [%%%[1]s.next, %%%[1]s]", inside, from)
		w.def(scalar, "phi %s [%s, %%%s], [%%%s.value, %%%[4]s]", t, before, from, inside)
		w.straight()
		w.line("  %%%s.value = freeze %s %s\n  %%%[1]s.next = add i32 %%%[1]s.n, 1", inside, t, w.use(scalar))
		w.line("  %%%s.again = icmp ult i32 %%%[1]s.n, 2\n  br i1 %%%[1]s.again, label %%%[1]s, label %%%s\n%[2]s:", inside, after)
	} else {
		condition := w.use("i1")
		if w.lanes > 1 {
			condition = w.def("", "extractelement %s %s, i32 0", w.shaped("i1"), condition)
		}
		w.line("  br i1 %s, label %%%s, label %%%s\n%[2]s:", w.def("", "freeze i1 %s", condition), inside, after)
		w.straight()
		value := w.use(scalar)
		w.line("  br label %%%s\n%[1]s:", after)
		w.values = scope
		w.def(scalar, "phi %s [%s, %%%s], [%s, %%%s]", t, before, from, value, inside)
	}
	w.block = after
	w.names++
}

func (w *writer) straight() {
	for range 1 + w.IntN(3) {
		[]func(){w.integer, w.float}[w.IntN(2)]()
	}
}

func randomModule(seed uint64) string {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 0)), values: map[string][]string{}, block: "entry"}
	w.lanes = []int{1, 1, 1, 2, 3, 5}[w.IntN(6)]
	scalars, params := slices.Concat(intTypes, floatTypes), []string{"ptr addrspace(1) noalias %all"}
	for _, scalar := range append(scalars, "i1") {
		for _, letter := range "ab" {
			w.values[scalar] = append(w.values[scalar], fmt.Sprintf("%%%s.%c", scalar, letter))
			params = append(params, fmt.Sprintf("%s %%%s.%c", w.shaped(scalar), scalar, letter))
		}
	}
	conv, out := "", "ptr addrspace(5)"
	if w.IntN(3) == 0 {
		conv, out = "amdgpu_kernel", "ptr addrspace(1)"
	}
	w.line(`define %s void @f(%s %%out0, %[2]s %%out1, %s) "denormal-fp-math-f32"=%q {`+"\nentry:", conv, out, strings.Join(params, ", "), w.one("ieee", "preserve-sign"))
	for range 3 {
		[]func(){w.straight, w.region}[w.IntN(2)]()
	}
	for i, scalar := range scalars {
		last := w.values[scalar][len(w.values[scalar])-1]
		w.line("  store %s %s, ptr addrspace(1) %s", w.shaped(scalar), last, w.def("", "getelementptr i8, ptr addrspace(1) %%all, i32 %d", 64*i))
	}
	for _, i := range w.Perm(2) {
		scalar := w.one(scalars...)
		w.line("  store %s %s, %s %%out%d, align 4", w.shaped(scalar), w.use(scalar), out, i)
	}
	w.line("  ret void\n}")
	return w.text.String()
}

// targets has each generation in each wave size. The seeds take them in turn.
var targets = []string{"-mcpu=gfx900", "-mcpu=gfx90a", "-mcpu=gfx942", "-mcpu=gfx950", "-mcpu=gfx1030", "-mcpu=gfx1100", "-mcpu=gfx1200",
	"-mcpu=gfx1010", "-mcpu=gfx1100 -mattr=+wavefrontsize64", "-mcpu=gfx1200 -mattr=+wavefrontsize64"}

// checkRandom returns whether the seed's function could be compared.
func checkRandom(t *testing.T, seed uint64) bool {
	t.Helper()
	text := "; RUN: llc " + targets[seed%uint64(len(targets))] + "\n" + randomModule(seed)
	report := run(t, text, "none", withBackEnd, check.Request{Seed: seed})
	if report.Finding != nil {
		t.Fatalf("seed %d: %s\n%s", seed, describe(report.Finding), text)
	}
	return report.Functions[0].Simulated
}

func TestCompilationKeepsTheMeaningOfRandomIR(t *testing.T) {
	const seeds = 40
	compared := 0
	for seed := range uint64(seeds) {
		if checkRandom(t, seed) {
			compared++
		}
	}
	if compared < seeds*9/10 {
		t.Errorf("only %d of %d functions could be compared", compared, seeds)
	}
}

func FuzzCompilation(f *testing.F) {
	f.Add(uint64(1000))
	f.Fuzz(func(t *testing.T, seed uint64) { checkRandom(t, seed) })
}
