package maze

import (
	"fmt"
	"math/bits"
	"math/rand/v2"

	"wavestep/ir/launch"
)

// Every object has a row for each work-item, and one to spare. A work-item keeps to its own rows, except between
// two barriers, where all keep to those of their partners: the next, or one in another wave. So there is no race.
const (
	rows     = 128
	rowBytes = 64
	// shift is how far %b points past %a.
	shift = 8
)

// The constant addresses in %board are read by all, and written by one between barriers.
// Its last word is a counter. %sum gathers all that a work-item reads.
const trafficPrologue = `target triple = "amdgcn-amd-amdhsa"
@x = internal addrspace(3) global [2064 x i32] poison, align 16
@y = internal addrspace(3) global [2064 x i32] poison, align 16
define internal void @bump(ptr %%p) noinline {
  %%old = load i32, ptr %%p
  %%new = add i32 %%old, 77
  store i32 %%new, ptr %%p
  ret void
}
define internal void @meet() noinline convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}
define amdgpu_kernel void @traffic(ptr addrspace(1) %%a, ptr addrspace(1) %%b, ptr addrspace(1) noalias %%c,
    ptr addrspace(1) noalias readonly %%table, ptr addrspace(1) %s %%board, ptr addrspace(1) noalias %%out, i32 %%seed, i64 %%far) {
entry:
  %%sum = alloca i32, addrspace(5)
  %%array = alloca [16 x i32], align 16, addrspace(5)
  %%id = %s
  %%partner = %s
  %%nowhere = getelementptr i8, ptr addrspace(1) %%table, i64 %%far
  store i32 %%id, ptr addrspace(5) %%sum
`

// isSolo reports whether a seed's kernel is for one work-item, so that its addresses are uniform.
func isSolo(seed uint64) bool { return seed%4 == 3 }

// TrafficLaunch runs a kernel from [Traffic].
func TrafficLaunch(seed uint64) launch.Launch {
	random := rand.New(rand.NewPCG(seed, 1))
	buffer := func(size int) launch.Arg {
		data := make([]byte, size)
		for i := range data {
			data[i] = byte(random.Uint32())
		}
		return launch.Arg{Kind: launch.Buffer, Data: data}
	}
	size := []uint32{rows}
	if isSolo(seed) {
		size[0] = 1
	}
	return launch.Launch{Kernel: "traffic", Grid: size, Group: size, Args: []launch.Arg{
		buffer((rows + 1) * rowBytes), {Kind: launch.Alias, Of: 0, Offset: shift}, buffer((rows + 1) * rowBytes),
		buffer(rowBytes), buffer(rowBytes), buffer(4 * rows),
		{Kind: launch.Value, Data: []byte{byte(seed), byte(seed >> 8), 0x5a, 0x13}},
		{Kind: launch.Value, Data: []byte{0, 0, 0, 0, 0, 1, 0, 0}},
	}}
}

// pointer is a value that leads to a row.
type pointer struct {
	name  string
	space int
}

func (p pointer) typ() string    { return fmt.Sprintf("ptr addrspace(%d)", p.space) }
func (p pointer) String() string { return p.typ() + " " + p.name }

// scene is what the statements of one place may use.
type scene struct {
	rows, others []pointer
	counters     []string // of the loops around; each is below 4
	depth        int
	diverged     bool
}

type trafficWriter struct {
	writer
	block string
	// spread is how many words of a row the constant offsets reach, and writes the chance that an access is a write.
	spread int
	writes float64
}

// Traffic returns the text of a module whose kernel has loops and branches over memory that
// aliases in many ways, with barriers, calls, and volatile and atomic accesses.
func Traffic(seed uint64) string {
	w := &trafficWriter{writer: writer{Rand: rand.New(rand.NewPCG(seed, 0))}, block: "entry"}
	w.spread, w.writes = 1+w.IntN(6), 0.15+0.4*w.Float64()
	id := "call i32 @llvm.amdgcn.workitem.id.x()"
	if isSolo(seed) {
		id = "lshr i32 %seed, 31"
	}
	fmt.Fprintf(&w.text, trafficPrologue, w.oneOf("", "noalias"), id, w.oneOf("xor i32 %id, 64", "add nuw nsw i32 %id, 1"))
	own, others := w.rowsOf("%id"), w.rowsOf("%partner")
	w.fill(others[3:5])
	if !isSolo(seed) {
		w.barrier()
	}
	w.fill(own[3:])
	// With few objects, accesses meet often. %a comes with %b, which it overlaps.
	var s scene
	for _, k := range [][]int{{0, 1}, {0, 1, 2}, {2}, {3}, {3, 4}, {0, 1, 3}, {2, 5}, {0, 1, 2, 3, 4, 5}}[w.IntN(8)] {
		s.rows, s.others = append(s.rows, own[k]), append(s.others, others[k])
	}
	if isSolo(seed) && w.IntN(2) == 0 {
		w.loop(s, w.recur)
	}
	w.statements(s, 6+w.IntN(10))
	for _, row := range own[3:] {
		for word := range w.spread {
			w.gather("i32", w.value("load i32, %v", w.offset(row, "i32", fmt.Sprint(word))))
		}
	}
	w.line("store i32 %s, %v", w.load("sum"), w.offset(pointer{"%out", 1}, "i32", "%id"))
	return w.text.String() + "  ret void\n}\n"
}

func (w *trafficWriter) fill(unwritten []pointer) {
	for _, row := range unwritten {
		w.line("store <16 x i32> splat (i32 %d), %v, align 16", w.IntN(1000), row)
	}
}

func (w *trafficWriter) oneOf(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *trafficWriter) rowsOf(item string) (all []pointer) {
	for _, object := range []pointer{{"%a", 1}, {"%b", 1}, {"%c", 1}, {"@x", 3}, {"@y", 3}} {
		all = append(all, w.offset(object, "[16 x i32]", item))
	}
	return append(all, pointer{"%array", 5})
}

func (w *trafficWriter) offset(p pointer, element, index string) pointer {
	return pointer{w.value("getelementptr inbounds %s, %v, i32 %s", element, p, index), p.space}
}

func (w *trafficWriter) flat(p pointer) pointer {
	if p.space == 0 {
		return p
	}
	return pointer{w.value("addrspacecast %v to ptr", p), 0}
}

// index returns a number of words, up to 9.
func (w *trafficWriter) index(s scene, variable string) string {
	constant := w.IntN(w.spread)
	switch kind := w.IntN(8); {
	case kind < 3 && len(s.counters) > 0:
		return w.value("add nuw nsw i32 %s, %d", w.oneOf(s.counters...), constant)
	case kind == 3:
		return w.value("add nsw i32 %s, %d", w.value("and i32 %s, 3", variable), constant)
	case kind == 4:
		return w.value("or disjoint i32 %s, %d", w.value("and i32 %s, 6", variable), constant&1)
	}
	return fmt.Sprint(constant)
}

// address returns a pointer into one of the rows, with 16 bytes of the row from there on.
func (w *trafficWriter) address(s scene) pointer {
	row, other := s.rows[w.IntN(len(s.rows))], s.rows[w.IntN(len(s.rows))]
	switch w.IntN(12) {
	case 0:
		row = w.flat(row)
	case 1:
		if row.space != other.space {
			row, other = w.flat(row), w.flat(other)
		}
		row.name = w.value("select i1 %s, %v, %v", w.value("trunc i32 %s to i1", w.load("sum")), row, other)
	}
	return w.offset(row, "i32", w.index(s, w.oneOf("%seed", w.load("sum"))))
}

func (w *trafficWriter) statements(s scene, n int) {
	for range n {
		switch kind := w.IntN(24); {
		case kind < 3 && s.depth < 3:
			w.loop(s, w.mingle)
		case kind < 6 && s.depth < 3:
			w.branch(s)
		case kind < 8 && !s.diverged && s.depth < 3:
			w.visit(s)
		case kind == 8 && !s.diverged:
			w.announce(s)
		case kind < 11:
			shared := pointer{w.oneOf("%board", "%board", "%table"), 1}
			w.gather("i32", w.value("load i32, %v", w.offset(shared, "i32", w.index(s, "%seed"))))
		case kind == 11:
			w.oddAccess(s)
		case kind < 15:
			w.neighbours(s)
		default:
			w.access(w.address(s), w.oneOf("i32", "i32", "i32", "i32", "float", "i8", "i16", "i64", "<2 x i32>", "<4 x i32>"), w.Float64() < w.writes)
		}
	}
}

var bitsOfType = map[string]int{"i8": 8, "i16": 16, "i32": 32, "float": 32, "i64": 64, "<2 x i32>": 64, "<4 x i32>": 128}

func (w *trafficWriter) access(at pointer, t string, isWrite bool) {
	bits := bitsOfType[t]
	if bits < 32 {
		at = w.offset(at, t, fmt.Sprint(w.IntN(32/bits)))
	}
	w.alignedAccess(at, t, isWrite, min(bits/8, 4))
}

func (w *trafficWriter) alignedAccess(at pointer, t string, isWrite bool, align int) {
	if !isWrite {
		w.gather(t, w.value("load %s, %v, align %d", t, at, align))
		return
	}
	bits := bitsOfType[t]
	v := w.value("add i32 %s, %d", w.load("sum"), w.IntN(99))
	switch {
	case bits < 32 && w.IntN(3) == 0:
		v = fmt.Sprint(w.IntN(200) - 100)
	case bits < 32:
		v = w.value("trunc i32 %s to %s", v, t)
	case t != "i32":
		words := "poison"
		for k := range bits / 32 {
			words = w.value("insertelement <%d x i32> %s, i32 %s, i32 %d", bits/32, words, w.value("xor i32 %s, %d", v, k), k)
		}
		v = w.value("bitcast <%d x i32> %s to %s", bits/32, words, t)
	}
	w.line("store %s %s, %v, align %d", t, v, at, align)
}

// gather mixes a value into %sum.
func (w *trafficWriter) gather(t, v string) {
	bits := bitsOfType[t]
	if bits < 32 {
		t, v, bits = "i32", w.value("%s %s %s to i32", w.oneOf("zext", "sext"), t, v), 32
	}
	words := w.value("bitcast %s %s to <%d x i32>", t, v, bits/32)
	for k := range bits / 32 {
		word := w.value("extractelement <%d x i32> %s, i32 %d", bits/32, words, k)
		w.line("store i32 %s, ptr addrspace(5) %%sum", w.value("add i32 %s, %s", w.value("mul i32 %s, 31", w.load("sum")), word))
	}
}

// neighbours writes accesses that could be joined, with others in between.
func (w *trafficWriter) neighbours(s scene) {
	first, isWrite, t := w.address(s), w.Float64() < w.writes, w.oneOf("i32", "i32", "i8", "i16")
	known := 4
	if w.IntN(2) == 0 {
		first, known = s.rows[w.IntN(len(s.rows))], shift
	}
	if first.space == 3 && known == shift {
		known = 16
	}
	for _, k := range w.Perm(2 + w.IntN(3)) {
		align := 1 << bits.TrailingZeros(uint(k*bitsOfType[t]/8|known))
		w.alignedAccess(w.offset(first, t, fmt.Sprint(k)), t, isWrite, align)
		if w.IntN(2) == 0 {
			w.access(w.address(s), "i32", w.IntN(2) == 0)
		}
	}
}

func (w *trafficWriter) oddAccess(s scene) {
	at, ordering := w.address(s), w.oneOf("monotonic", `syncscope("workgroup") seq_cst`)
	switch w.IntN(8) {
	case 0:
		w.gather("i32", w.value("load volatile i32, %v", at))
	case 1:
		w.line("store volatile i32 %s, %v", w.load("sum"), at)
	case 2:
		w.gather("i32", w.value("load atomic i32, %v %s, align 4", at, ordering))
	case 3:
		w.line("store atomic i32 %s, %v %s, align 4", w.load("sum"), at, ordering)
	case 4:
		w.gather("i32", w.value("atomicrmw %s %v, i32 %s %s", w.oneOf("add", "xchg", "umax"), at, w.load("sum"), ordering))
	case 5:
		w.value("atomicrmw add %v, i32 %s %s", w.offset(pointer{"%board", 1}, "i32", "15"), w.load("sum"), ordering)
	case 6:
		w.line("call void @bump(ptr %s)", w.flat(at).name)
	case 7:
		w.line("call void @llvm.memset.p%d.i32(%v, i8 %d, i32 8, i1 false)", at.space, at, w.IntN(99))
	}
}

func (w *trafficWriter) barrier() {
	if w.IntN(6) == 0 {
		w.line("call void @meet()")
		return
	}
	w.line(`fence syncscope("workgroup") release`)
	w.line("call void @llvm.amdgcn.s.barrier()")
	w.line(`fence syncscope("workgroup") acquire`)
}

// visit accesses a word before and after the partner, who may access it too.
func (w *trafficWriter) visit(s scene) {
	row, word := w.IntN(len(s.rows)), fmt.Sprint(w.IntN(w.spread))
	touch := func(rows []pointer) { w.access(w.offset(rows[row], "i32", word), "i32", w.IntN(2) == 0) }
	touch(s.rows)
	w.barrier()
	touch(s.others)
	w.statements(scene{rows: s.others, others: s.rows, counters: s.counters, depth: s.depth + 2}, w.IntN(3))
	w.barrier()
	touch(s.rows)
}

// announce lets one work-item write to the board.
func (w *trafficWriter) announce(s scene) {
	then, join := w.label(), w.label()
	w.barrier()
	w.line("br i1 %s, label %%%s, label %%%s", w.value("icmp eq i32 %%id, %s", w.oneOf("0", "70")), then, join)
	w.enter(then)
	w.access(w.offset(pointer{"%board", 1}, "i32", w.index(s, "%seed")), "i32", true)
	w.line("br label %%%s", join)
	w.enter(join)
	w.barrier()
}

func (w *trafficWriter) label() string {
	w.blocks++
	return fmt.Sprint("b", w.blocks)
}

func (w *trafficWriter) enter(block string) {
	w.block = block
	fmt.Fprintf(&w.text, "%s:\n", block)
}

// choose returns some bits to branch on, and the scene within that branch.
func (w *trafficWriter) choose(s scene, mask int) (string, scene) {
	subject := "%seed"
	if w.IntN(3) == 0 {
		subject, s.diverged = w.load("sum"), true
	}
	s.depth++
	return w.value("and i32 %s, %d", w.value("lshr i32 %s, %d", subject, w.IntN(8)), mask), s
}

// fault loads from where nothing is.
func (w *trafficWriter) fault() { w.gather("i32", w.value("load i32, ptr addrspace(1) %%nowhere")) }

func (w *trafficWriter) branch(s scene) {
	bit, inner := w.choose(s, 1)
	then, otherwise, join := w.label(), w.label(), w.label()
	isNever := w.IntN(6) == 0
	if isNever {
		bit = w.value("icmp eq i32 %s, %%seed", bit)
	} else {
		bit = w.value("icmp ne i32 %s, 0", bit)
	}
	w.line("br i1 %s, label %%%s, label %%%s", bit, then, otherwise)
	w.enter(then)
	if isNever {
		w.fault()
	}
	w.statements(inner, 1+w.IntN(3))
	w.line("br label %%%s", join)
	w.enter(otherwise)
	w.statements(inner, w.IntN(3))
	w.line("br label %%%s", join)
	w.enter(join)
}

// loop writes one of up to four iterations, tested at the top or at the bottom. A pointer walks along a row.
func (w *trafficWriter) loop(s scene, fill func(s scene, walker pointer)) {
	count, inner := w.choose(s, 3)
	before, header, body, latch, exit := w.block, w.label(), w.label(), w.label(), w.label()
	testsFirst := w.IntN(3) == 0
	isNever := testsFirst && w.IntN(3) == 0
	if isNever {
		count = w.value("lshr i32 %%seed, 30")
	}
	row := s.rows[w.IntN(len(s.rows))]
	counter, walker := "%i."+header, pointer{"%p." + header, row.space}
	w.line("br label %%%s", header)
	w.enter(header)
	w.line("%s = phi i32 [ 0, %%%s ], [ %[1]s.next, %%%[3]s ]", counter, before, latch)
	w.line("%s = phi %s [ %s, %%%s ], [ %[1]s.next, %%%[5]s ]", walker.name, row.typ(), row.name, before, latch)
	goOn := func(isTest bool, to string) {
		if isTest {
			w.line("br i1 %s, label %%%s, label %%%s", w.value("icmp %s i32 %s, %s", w.oneOf("ult", "slt", "ne"), counter, count), to, exit)
		} else {
			w.line("br label %%%s", to)
		}
	}
	goOn(testsFirst, body)
	w.enter(body)
	if isNever {
		w.fault()
	}
	inner.counters = append(inner.counters[:len(inner.counters):len(inner.counters)], counter)
	fill(inner, walker)
	w.line("br label %%%s", latch)
	w.enter(latch)
	w.line("%s.next = add nuw nsw i32 %[1]s, 1", counter)
	w.line("%s.next = getelementptr inbounds i32, %v, i32 1", walker.name, walker)
	goOn(!testsFirst, header)
	w.enter(exit)
}

// mingle fills a loop with statements, and accesses through its pointer.
func (w *trafficWriter) mingle(s scene, walker pointer) {
	for range 1 + w.IntN(3) {
		w.statements(s, 1+w.IntN(2))
		if w.IntN(3) == 0 {
			w.access(w.offset(walker, "i32", fmt.Sprint(w.IntN(w.spread))), "i32", w.Float64() < w.writes)
		}
	}
}

// recur fills a loop so that each iteration reads what the one before wrote.
func (w *trafficWriter) recur(_ scene, walker pointer) {
	w.access(walker, "i32", false)
	w.access(w.offset(walker, "i32", "1"), "i32", true)
}
