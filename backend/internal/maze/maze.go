// Package maze writes kernels for tests. [Kernel] has arbitrary control flow: loops with
// several entries and exits, switches and early returns, on uniform and divergent
// conditions alike. [Traffic] has arbitrary accesses of memory.
package maze

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"wavestep/ir/launch"
)

// Launch runs a kernel from [Kernel] on a full wave and a partial one.
func Launch(seed uint64) launch.Launch {
	const workItems = 100
	return launch.Launch{Kernel: "maze", Grid: []uint32{workItems}, Group: []uint32{workItems},
		Args: []launch.Arg{{Kind: launch.Buffer, Size: 4 * workItems}, {Kind: launch.Value, Data: []byte{byte(seed), byte(seed >> 8), 0x5a, 0x13}}}}
}

// The state lives in allocas, so that promotion places the phis. %shared stays
// uniform for as long as the control flow lets it.
const prologue = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @maze(ptr addrspace(1) %out, i32 %seed) {
entry:
  %own = alloca i32, addrspace(5)
  %shared = alloca i32, addrspace(5)
  %flag = alloca i1, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(5) %own
  store i32 %seed, ptr addrspace(5) %shared
  store i1 false, ptr addrspace(5) %flag
`

type writer struct {
	text strings.Builder
	*rand.Rand
	blocks, values int
	// divergence is the chance that a condition depends on the work-item.
	divergence float64
}

// Kernel returns the text of a module. The same seed gives the same text.
func Kernel(seed uint64) string {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 0))}
	w.blocks, w.divergence = 3+w.IntN(14), w.Float64()
	w.text.WriteString(prologue)
	for b := range w.blocks {
		w.line("%%fuel%d = alloca i32, addrspace(5)", b)
		w.line("store i32 0, ptr addrspace(5) %%fuel%d", b)
	}
	w.line("br label %%b0")
	for b := range w.blocks {
		fmt.Fprintf(&w.text, "b%d:\n", b)
		for range w.IntN(3) {
			w.statement()
		}
		w.terminator(b)
	}
	return w.text.String() + "}\n"
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.text, "  "+format+"\n", args...) }

func (w *writer) value(format string, args ...any) string {
	w.values++
	name := fmt.Sprintf("%%v%d", w.values)
	w.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (w *writer) load(variable string) string {
	return w.value("load i32, ptr addrspace(5) %%%s", variable)
}

func (w *writer) statement() {
	switch kind := w.IntN(5); kind {
	case 0:
		w.line("store i1 %s, ptr addrspace(5) %%flag", w.condition())
	case 1:
		w.line("store i32 %s, ptr addrspace(1) %%result", w.load("own"))
	default:
		variable := []string{"own", "own", "shared"}[kind-2]
		scaled := w.value("mul i32 %s, %d", w.load(variable), 3+2*w.IntN(500))
		w.line("store i32 %s, ptr addrspace(5) %%%s", w.value("add i32 %s, %s", scaled, w.bits("shared", 255)), variable)
	}
}

func (w *writer) bits(variable string, mask int) string {
	return w.value("and i32 %s, %d", w.value("lshr i32 %s, %d", w.load(variable), w.IntN(7)), mask)
}

func (w *writer) subject() string {
	if w.Float64() < w.divergence {
		return "own"
	}
	return "shared"
}

func (w *writer) condition() string {
	if w.IntN(6) == 0 {
		return w.value("load i1, ptr addrspace(5) %%flag")
	}
	return w.value("icmp %s i32 %s, 0", []string{"eq", "ne"}[w.IntN(2)], w.bits(w.subject(), []int{1, 3, 63}[w.IntN(3)]))
}

func (w *writer) terminator(b int) {
	later := func() string { return fmt.Sprintf("label %%b%d", b+1+w.IntN(min(w.blocks-b-1, 4))) }
	switch kind := w.IntN(12); {
	case b == w.blocks-1 || kind == 0 && b > 2:
		sum := w.value("add i32 %s, %s", w.load("own"), w.load("shared"))
		sum = w.value("select i1 %s, i32 %s, i32 %s", w.value("load i1, ptr addrspace(5) %%flag"), sum, w.load("own"))
		w.line("store i32 %s, ptr addrspace(1) %%result", w.value("add i32 %s, %s", sum, w.value("load i32, ptr addrspace(1) %%result")))
		w.line("ret void")
	case kind < 2:
		w.line("br %s", later())
	case kind < 4:
		w.line("switch i32 %s, %s [ i32 0, %s i32 1, %s i32 3, %s ]", w.bits(w.subject(), 7), later(), later(), later(), later())
	case kind < 8:
		w.line("br i1 %s, %s, %s", w.condition(), later(), later())
	default: // Each block may go back only a few times.
		fuel := fmt.Sprint("fuel", b)
		used := w.value("add i32 %s, 1", w.load(fuel))
		w.line("store i32 %s, ptr addrspace(5) %%%s", used, fuel)
		again := w.value("icmp ule i32 %s, %s", used, w.bits(w.subject(), 3))
		w.line("br i1 %s, label %%b%d, %s", again, b-w.IntN(min(b, 5)+1), later())
	}
}
