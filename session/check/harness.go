package check

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/lazy"
	"wavestep/ir/verify"
)

// The simulator starts only kernels, so a plain function gets a harness: a kernel that
// loads the arguments from one buffer, calls the function and stores the result to
// another. The objects of an input lie in three more buffers, the pools, one for each
// kind of memory; the harness copies the private and the local pool in and out. A
// pointer argument is a pool's number and an offset, so one harness serves every input.

type pool int

const (
	globalPool pool = iota
	privatePool
	localPool
	noPool // the pointer is null
)

var poolSpaces = [...]ir.AddrSpace{globalPool: ir.GlobalSpace, privatePool: ir.PrivateSpace, localPool: ir.LocalSpace}

const (
	poolAlign = 256
	// The harness's own arguments, which the pools follow.
	resultBuffer, valuesBuffer, firstPool = 0, 1, 2
)

func poolOf(space ir.AddrSpace) pool {
	switch space {
	case ir.PrivateSpace:
		return privatePool
	case ir.LocalSpace:
		return localPool
	}
	return globalPool
}

type harness struct {
	callee  *ir.Global
	offsets []int       // of each argument among the values, and then their end
	sizes   [noPool]int // of each pool
	// asPlain has a shader called as a plain function without inreg, which only its machine IR answers to.
	asPlain bool
	// ownsAGPRs has the kernel take them all, for a callee whose needs our compiler cannot see.
	ownsAGPRs bool
}

func (h *harness) conv() ir.CallConv {
	if h.asPlain {
		return ""
	}
	return h.callee.Conv
}

func (h *harness) paramAttrs(i int) string {
	if h.asPlain {
		return ""
	}
	return passingAttrs(h.callee.Param(i))
}

func newHarness(g *ir.Global, inputs []input) *harness {
	h := &harness{callee: g, offsets: []int{0}}
	for i, t := range g.ValueType.Fields {
		h.offsets = append(h.offsets, h.offsets[i]+int(ir.AlignUp(max(g.Module.Layout.Size(t), 1), 16)))
	}
	for _, in := range inputs {
		_, sizes := placeObjects(in.call.Objects)
		for p, size := range sizes {
			h.sizes[p] = max(h.sizes[p], size)
		}
	}
	return h
}

// possible reports whether a kernel can call the function, and make each pointer that it takes.
func (h *harness) possible() bool {
	return (verify.IsCallable(h.callee.Conv) || h.asPlain) && !slices.ContainsFunc(h.callee.ValueType.Fields, func(t *ir.Type) bool {
		return t.IsPointer() && (t.Space == ir.RegionSpace || t.Space >= ir.Constant32Space)
	})
}

// placeObjects returns each object's offset in its pool, and the sizes of the pools.
func placeObjects(objects []interp.Object) (offsets []int, sizes [noPool]int) {
	for _, o := range objects {
		p := poolOf(o.Space)
		offsets = append(offsets, sizes[p])
		sizes[p] += int(ir.AlignUp(int64(len(o.Data)), poolAlign))
	}
	return offsets, sizes
}

func (h *harness) name(suffix string) ir.Name {
	return ir.Name{Text: fmt.Sprintf("wavestep.check.%d.%d%s", h.callee.Pos.Line, h.callee.Pos.Column, suffix)}
}

// text returns the harness as IR.
func (h *harness) text() string {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	line("\n@%v = internal addrspace(3) global [%d x i8] poison, align %d", h.name(".local"), max(h.sizes[localPool], 1), poolAlign)
	line("define amdgpu_kernel void @%v(ptr addrspace(1) %%result, ptr addrspace(1) %%values, "+
		"ptr addrspace(1) %%pool0, ptr addrspace(1) %%saved1, ptr addrspace(1) %%saved2) %s %s {", h.name(""), modeAttrs(h.callee), `"amdgpu-flat-work-group-size"="1,1"`)
	line("%%pool1 = alloca [%d x i8], align 64, addrspace(5)", max(h.sizes[privatePool], 1))
	line("%%pool2 = getelementptr i8, ptr addrspace(3) @%v, i32 0", h.name(".local"))
	copyPools := func(format string) {
		for p := privatePool; p < noPool; p++ {
			inside, saved := fmt.Sprintf("%v align 4 %%pool%d", ir.Pointer(poolSpaces[p]), p), fmt.Sprintf("ptr addrspace(1) align 4 %%saved%d", p)
			line("call void @llvm.memcpy("+format+", i32 %[3]d, i1 false)", inside, saved, h.sizes[p])
		}
	}
	copyPools("%[1]s, %[2]s")
	if h.ownsAGPRs {
		line(`call void asm sideeffect "", "~{a255}"()`)
	}
	var args []string
	for i, t := range h.callee.ValueType.Fields {
		line("%%at%d = getelementptr i8, ptr addrspace(1) %%values, i32 %d", i, h.offsets[i])
		if t.IsPointer() {
			h.loadPointer(line, i, t)
		} else {
			line("%%arg%d = load %v, ptr addrspace(1) %%at%[1]d, align 16", i, t)
		}
		args = append(args, fmt.Sprintf("%v %s %%arg%d", t, h.paramAttrs(i), i))
	}
	call := fmt.Sprintf("call %s %s %v %v(%s)", h.conv(), passingAttrs(h.callee.ResultAttrs), h.callee.ValueType, h.callee, strings.Join(args, ", "))
	if t := h.callee.ValueType.Elem; t == ir.Void {
		line("%s", call)
	} else {
		line("%%returned = %s\nstore %v %%returned, ptr addrspace(1) %%result, align 16", call, t)
	}
	copyPools("%[2]s, %[1]s")
	line("ret void\n}")
	return b.String()
}

// declaration returns the callee's, for a harness in another file.
func (h *harness) declaration() string {
	g := h.callee
	var params []string
	for i, t := range g.ValueType.Fields {
		params = append(params, fmt.Sprint(t, " ", h.paramAttrs(i)))
	}
	if g.ValueType.Variadic {
		params = append(params, "...")
	}
	return fmt.Sprintf("declare %s %s %v %v(%s)\n", h.conv(), passingAttrs(g.ResultAttrs), g.ValueType.Elem, g, strings.Join(params, ", "))
}

// loadPointer writes the code that turns a pool's number and an offset into argument i.
func (h *harness) loadPointer(line func(string, ...any), i int, t *ir.Type) {
	line("%%place%d = load <2 x i32>, ptr addrspace(1) %%at%[1]d", i)
	line("%%which%d = extractelement <2 x i32> %%place%[1]d, i32 0", i)
	line("%%offset%d = extractelement <2 x i32> %%place%[1]d, i32 1", i)
	chosen := "null"
	if poolOf(t.Space) != globalPool {
		chosen = fmt.Sprintf("addrspacecast (ptr null to %v)", t)
	}
	for p, space := range poolSpaces {
		if t.Space != ir.FlatSpace && pool(p) != poolOf(t.Space) {
			continue
		}
		v, cast := fmt.Sprintf("%%p%d.%d", i, p), "addrspacecast"
		if space == t.Space {
			cast = "bitcast"
		}
		line("%s.in = getelementptr i8, %v %%pool%d, i32 %%offset%d", v, ir.Pointer(space), p, i)
		line("%s.cast = %s %v %[1]s.in to %[4]v", v, cast, ir.Pointer(space), t)
		line("%s.is = icmp eq i32 %%which%d, %d", v, i, p)
		line("%s = select i1 %[1]s.is, %[2]v %[1]s.cast, %[2]v %[3]s", v, t, chosen)
		chosen = v
	}
	line("%%arg%d = bitcast %v %s to %[2]v", i, t, chosen)
}

// dynamicMode matches a denormal mode that is left to the kernel.
var dynamicMode = lazy.MustCompile(`(^|,)dynamic\b`)

// modeAttrs spells the attributes that a kernel must share with its callees.
func modeAttrs(g *ir.Global) string {
	var words []string
	if g.IsShader() && !g.Attrs.Has("amdgpu-ieee") {
		words = append(words, `"amdgpu-ieee"="false"`)
	}
	for _, key := range []ir.AttrKey{"target-cpu", "target-features", "denormal-fp-math", "denormal-fp-math-f32", "amdgpu-ieee", "amdgpu-dx10-clamp"} {
		if value := g.Attrs.Value(key); value != "" {
			words = append(words, fmt.Sprintf("%q=%q", key, dynamicMode.ReplaceAllString(value, "${1}ieee")))
		}
	}
	return strings.Join(words, " ")
}

// passingAttrs spells the attributes that decide how a value is passed.
func passingAttrs(attrs ir.Attrs) string {
	var words []string
	for a := range attrs.All() {
		switch a.Key {
		case "byval", "byref", "sret":
			words = append(words, fmt.Sprintf("%s(%v)", a.Key, a.Type))
		case "align":
			words = append(words, "align "+a.Value)
		case "inreg", "zeroext", "signext":
			words = append(words, string(a.Key))
		}
	}
	return strings.Join(words, " ")
}

// launch returns the launch of the harness that makes a call.
func (h *harness) launch(call interp.Call) launch.Launch {
	g := h.callee
	l := launch.Launch{Kernel: h.name("").Text, Grid: []uint32{1}, Group: []uint32{1}}
	values := make([]byte, h.offsets[len(call.Args)])
	l.Args = []launch.Arg{resultBuffer: {Size: uint64(g.Module.Layout.Size(g.ValueType.Elem))}, valuesBuffer: {Data: values}}
	for _, size := range h.sizes {
		l.Args = append(l.Args, launch.Arg{Data: make([]byte, size)})
	}
	offsets, _ := placeObjects(call.Objects)
	for i, o := range call.Objects {
		copy(l.Args[firstPool+poolOf(o.Space)].Data[offsets[i]:], o.Data)
	}
	for i, arg := range call.Args {
		switch slot := values[h.offsets[i]:]; {
		case arg.Data == nil:
			binary.LittleEndian.PutUint32(slot, uint32(poolOf(call.Objects[arg.Object].Space)))
			binary.LittleEndian.PutUint32(slot[4:], uint32(offsets[arg.Object]+arg.Offset))
		case g.ValueType.Fields[i].IsPointer():
			binary.LittleEndian.PutUint32(slot, uint32(noPool))
		default:
			copy(slot, arg.Data)
		}
	}
	return l
}

// outcome reads the call's outcome from the harness's buffers.
func (h *harness) outcome(call interp.Call, result *launch.Result) *interp.Outcome {
	outcome := &interp.Outcome{Result: interp.Bytes{Data: result.Buffers[resultBuffer]}}
	offsets, _ := placeObjects(call.Objects)
	for i, o := range call.Objects {
		outcome.Memory = append(outcome.Memory, interp.Bytes{Data: result.Buffers[firstPool+poolOf(o.Space)][offsets[i]:][:len(o.Data)]})
	}
	return outcome
}
