package maze

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"wavestep/ir/launch"
)

const (
	counterLanes = 40
	tableBytes   = 1 << 14
)

// index is an i32 of a generated kernel, with its value for each lane in each iteration.
type index struct {
	name   string
	values []int32
}

// counting writes one kernel. It evaluates what it writes, so that it can promise just what holds.
type counting struct {
	*rand.Rand
	text  strings.Builder
	names int
	trips int
	pool  []index
	total string // all that the kernel has seen
}

// Counters returns a kernel whose loop computes addresses from counters, with its launch. The
// arithmetic often wraps, and has a random choice of the flags that hold for that launch.
func Counters(seed uint64) (string, launch.Launch) {
	c := &counting{Rand: rand.New(rand.NewPCG(seed, 2)), total: "%carried"}
	c.trips = 1 + c.IntN(6)
	edges := [...]int32{0, 0, 1, 7, -3, math.MaxInt32 - 4, math.MinInt32 + 4}
	first, n := edges[c.IntN(len(edges))], int32(c.IntN(24)-4)
	c.pool = []index{
		c.each("%lane", func(lane, _ int32) int32 { return lane }),
		c.each("%first", func(_, _ int32) int32 { return first }),
		c.each("%n", func(_, _ int32) int32 { return n }),
		c.each("%mixed", func(lane, _ int32) int32 { return first + lane }),
		c.constant(int32(c.IntN(9) - 2)),
		c.constant(0),
	}
	invariants := slices.Clone(c.pool)
	step, start, t := []int32{1, 1, -1, 4, -8, 3}[c.IntN(6)], invariants[c.IntN(len(invariants))], []string{"i32", "i64"}[c.IntN(2)]
	short, isOdd := c.IntN(2), []string{"false", "false", "false", "%odd"}[c.IntN(4)] // odd lanes may leave after one iteration
	tested, widen := []string{"%count.next", "%count"}[short], map[string]string{"i32": "bitcast", "i64": "sext"}[t]
	c.printf(`target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [%d x i8] poison, align 4
define amdgpu_kernel void @counters(ptr addrspace(1) noalias %%out, ptr addrspace(1) noalias %%table, i32 %%first, i32 %%n, i32 %%trips) {
entry:
  %%id = call i32 @llvm.amdgcn.workitem.id.x()
  %%lane = and i32 %%id, 63
  %%mixed = add i32 %%first, %%lane
  %%odd = trunc i32 %%id to i1
  %%own = select i1 %[2]s, i32 1, i32 %%trips
  %%wide = %[3]s i32 %%own to %[4]s
  %%steps = sub %[4]s %%wide, %[5]d
  %%span = mul %[4]s %%steps, %[6]d
  %%start = %[3]s i32 %[7]s to %[4]s
  %%bound = add %[4]s %%span, %%start
  br label %%outer
outer:
  %%round = phi i32 [ 0, %%entry ], [ %%round.next, %%done ]
  %%kept = phi i64 [ 0, %%entry ], [ %%left, %%done ]
  br label %%loop
loop:
  %%carried = phi i64 [ %%kept, %%outer ], [ %%left, %%loop ]
`, tableBytes, isOdd, widen, t, short, step, start.name)
	var increments []string
	for k := range 1 + c.IntN(3) {
		start, step := invariants[c.IntN(len(invariants))], []index{c.constant(1), c.constant(-1), c.constant(4), invariants[2], invariants[0]}[c.IntN(5)]
		counter := c.each(fmt.Sprintf("%%i%d", k), func(lane, trip int32) int32 { return start.values[lane] + trip*step.values[lane] })
		c.printf("  %s = phi i32 [ %s, %%outer ], [ %[1]s.next, %%loop ]\n", counter.name, start.name)
		_, flags := c.evaluate("add", counter, step)
		increments = append(increments, fmt.Sprintf("  %s.next = add%s i32 %[1]s, %[3]s\n", counter.name, flags, step.name))
		c.pool = append(c.pool, counter, counter)
	}
	c.printf("  %%count = phi %s [ %%start, %%outer ], [ %%count.next, %%loop ]\n", t)
	if t == "i32" && c.IntN(2) == 0 {
		c.pool = append(c.pool, c.each("%count", func(lane, trip int32) int32 { return start.values[lane] + trip*step }))
	}
	for range 1 + c.IntN(4) {
		c.accessRow()
	}
	c.printf("%s  %%left = add i64 %s, 1\n", strings.Join(increments, ""), c.total)
	c.finish(step, t, tested)

	table := make([]byte, tableBytes)
	for k := range table {
		table[k] = byte(c.Uint32())
	}
	value := func(v int32) launch.Arg {
		return launch.Arg{Kind: launch.Value, Data: []byte{byte(v), byte(v >> 8), byte(v >> 16), byte(v >> 24)}}
	}
	size := []uint32{counterLanes}
	return c.text.String(), launch.Launch{Kernel: "counters", Grid: size, Group: size, Args: []launch.Arg{
		{Kind: launch.Buffer, Data: make([]byte, 8*counterLanes)}, {Kind: launch.Buffer, Data: table}, value(first), value(n), value(int32(c.trips))}}
}

// finish writes one of the ways of leaving the loop, and the rest of the kernel.
func (c *counting) finish(step int32, t, tested string) {
	c.printf("  %%count.next = add %s %%count, %d\n", t, step)
	if c.IntN(2) == 0 {
		c.printf("  br i1 %s, label %%done, label %%loop\n", c.define("icmp eq %s %s, %%bound", t, tested))
	} else {
		c.printf("  br i1 %s, label %%loop, label %%done\n", c.define("icmp ne %s %%bound, %s", t, tested))
	}
	c.printf(`done:
  %%round.next = add i32 %%round, 1
  %%more = icmp ne i32 %%round.next, 2
  br i1 %%more, label %%outer, label %%end
end:
  %%slot = getelementptr i64, ptr addrspace(1) %%out, i32 %%id
  store i64 %%left, ptr addrspace(1) %%slot
  ret void
}
`)
}

func (c *counting) printf(format string, args ...any) { fmt.Fprintf(&c.text, format, args...) }

func (c *counting) define(format string, args ...any) string {
	c.names++
	c.printf("  %%v%d = %s\n", c.names, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", c.names)
}

func (c *counting) each(name string, value func(lane, trip int32) int32) index {
	x := index{name: name}
	for k := range int32(c.trips * counterLanes) {
		x.values = append(x.values, value(k%counterLanes, k/counterLanes))
	}
	return x
}

func (c *counting) constant(v int32) index {
	return c.each(fmt.Sprint(v), func(_, _ int32) int32 { return v })
}

// evaluate returns the values of an operation, and most of the flags that hold.
func (c *counting) evaluate(op string, x, y index) (values []int32, flags string) {
	apply := map[string]func(a, b int64) int64{
		"add": func(a, b int64) int64 { return a + b }, "sub": func(a, b int64) int64 { return a - b },
		"mul": func(a, b int64) int64 { return a * b }, "shl": func(a, b int64) int64 { return a << b },
		"or": func(a, b int64) int64 { return a | b },
	}[op]
	nuw, nsw, disjoint := op != "or", op != "or", op == "or"
	for k, a := range x.values {
		b := y.values[k]
		signed, unsigned := apply(int64(a), int64(b)), apply(int64(uint32(a)), int64(uint32(b)))
		nuw, nsw, disjoint = nuw && unsigned>>32 == 0, nsw && signed == int64(int32(signed)), disjoint && a&b == 0
		values = append(values, int32(signed))
	}
	for k, holds := range [...]bool{nuw, nsw, disjoint} {
		if holds && c.IntN(6) > 0 {
			flags += [...]string{" nuw", " nsw", " disjoint"}[k]
		}
	}
	return values, flags
}

func (c *counting) operation(op string, x, y index) index {
	values, flags := c.evaluate(op, x, y)
	return index{c.define("%s%s i32 %s, %s", op, flags, x.name, y.name), values}
}

// accessRow uses the same expression of several neighbouring values, as an unrolled loop does.
func (c *counting) accessRow() {
	pick := func() index { return c.pool[c.IntN(len(c.pool))] }
	x, ops, others := pick(), []string(nil), []index(nil)
	switch lane, n, counter := c.pool[0], c.pool[2], c.pool[len(c.pool)-1]; c.IntN(4) {
	case 0: // a lane for each row of a matrix
		x, ops, others = lane, []string{"mul"}, []index{n}
	case 1: // or for each column
		x, ops, others = counter, []string{"mul", "add"}, []index{n, lane}
	}
	for range c.IntN(4) {
		op, other := []string{"add", "add", "add", "sub", "mul", "mul", "shl", "or"}[c.IntN(8)], pick()
		if op == "shl" {
			other = c.constant([]int32{1, 6, 31}[c.IntN(3)])
		}
		ops, others = append(ops, op), append(others, other)
	}
	isSigned, stride := c.IntN(2) == 0, []int64{1, 4, 4, 12}[c.IntN(4)]
	for k := range int32(1 + c.IntN(3)) {
		y := c.operation("add", x, c.constant(k))
		for k, op := range ops {
			y = c.operation(op, y, others[k])
		}
		c.access(y, isSigned, stride)
	}
}

// access adds an address to the total, or what it holds if it is always within the table.
func (c *counting) access(x index, isSigned bool, stride int64) {
	extension := "zext"
	switch least := slices.Min(x.values); {
	case isSigned:
		extension = "sext"
	case least >= 0 && c.IntN(2) == 0:
		extension = "zext nneg"
	}
	lowest, highest := int64(math.MaxInt64), int64(math.MinInt64)
	for _, v := range x.values {
		offset := int64(v) * stride
		if !isSigned {
			offset = int64(uint32(v)) * stride
		}
		lowest, highest = min(lowest, offset), max(highest, offset)
	}
	address := c.define("getelementptr [%d x i8], ptr addrspace(1) %%table, i64 %s", stride, c.define("%s i32 %s to i64", extension, x.name))
	var seen string
	switch {
	case highest-lowest < tableBytes:
		address = c.define("getelementptr i8, ptr addrspace(1) %s, i64 %d", address, -lowest)
		seen = c.define("zext i8 %s to i64", c.define("load i8, ptr addrspace(1) %s", address))
	case c.IntN(3) == 0:
		address = c.define("getelementptr [%d x i8], ptr addrspace(3) @tile, i32 %s", stride, x.name)
		distance := c.define("sub i32 %s, ptrtoint (ptr addrspace(3) @tile to i32)", c.define("ptrtoint ptr addrspace(3) %s to i32", address))
		seen = c.define("zext i32 %s to i64", distance)
	default:
		seen = c.define("sub i64 %s, %s", c.define("ptrtoint ptr addrspace(1) %s to i64", address), c.define("ptrtoint ptr addrspace(1) %%table to i64"))
	}
	c.total = c.define("xor i64 %s, %s", c.define("mul i64 %s, 33", c.total), seen)
}
