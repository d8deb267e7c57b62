package interp_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"wavestep/ir"
	"wavestep/ir/fp"
	"wavestep/ir/interp"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// on returns the hardware of "gfx942", or of "gfx1100/64" in waves of 64.
func on(t *testing.T, name string) interp.Hardware {
	t.Helper()
	name, wide := strings.CutSuffix(name, "/64")
	found, err := target.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	cpu := *found
	if wide {
		cpu.WaveSize = 64
	}
	return interp.HardwareOf(&cpu)
}

var abbreviations = strings.NewReplacer("@.", "@llvm.amdgcn.", "p1 ", "ptr addrspace(1) ", "p3 ", "ptr addrspace(3) ",
	"p7 ", "ptr addrspace(7) ", "p8 ", "ptr addrspace(8) ", " zeros", " zeroinitializer")

// laneCase is a kernel that computes %r from %id. Want has "ID:value" for some work-items, or else a part of the error.
type laneCase struct{ cpu, body, want string }

func runLanes(t *testing.T, size uint32, cases []laneCase) {
	t.Helper()
	for _, c := range cases {
		text := abbreviations.Replace(kernel(c.body)) + "\n@words = addrspace(1) global [8 x i32] [i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17]"
		p, _ := program(t, text, interp.Options{Hardware: on(t, c.cpu)})
		result, err := p.Run(oneGroup(size), launch.Limits{})
		if err != nil {
			if !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s on %s: got %v, want %s", c.body, c.cpu, err, c.want)
			}
			continue
		}
		var got []string
		for pair := range strings.FieldsSeq(c.want) {
			var id int
			_, _ = fmt.Sscanf(pair, "%d:", &id) // the comparison fails if this does
			got = append(got, fmt.Sprintf("%d:%d", id, int32(binary.LittleEndian.Uint32(result.Buffers[0][4*id:]))))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s on %s: got %v, want %s", c.body, c.cpu, got, c.want)
		}
	}
}

const oddOnly = "br i1 %odd, label %a, label %b; b: ret void; a: %v = add i32 %id, 0;"

func TestPermlanes(t *testing.T) {
	const reversed = "i32 u0x89abcdef, i32 u0x01234567"
	swap := func(run, index int) string {
		return fmt.Sprintf("%%n = add i32 %%id, 100; %%s = call {i32, i32} @.permlane%d.swap(i32 %%id, i32 %%n, i1 0, i1 0); %%r = extractvalue {i32, i32} %%s, %d", run, index)
	}
	const far = "%a = xor i32 %id, 33; %b = shl i32 %a, 2; %r = call i32 @.ds.bpermute(i32 %b, i32 %id)"
	runLanes(t, 64, []laneCase{
		{"gfx1030", "%r = call i32 @.permlane16(i32 -1, i32 %id, " + reversed + ", i1 0, i1 0)", "0:15 9:6 17:30 63:48"},
		{"gfx1100/64", "%r = call i32 @.permlanex16(i32 -1, i32 %id, " + reversed + ", i1 0, i1 0)", "0:31 17:14 33:62 63:32"},
		{"gfx1030", oddOnly + "%r = call i32 @.permlane16(i32 -1, i32 %id, " + reversed + ", i1 0, i1 0)", "1:-1"},
		{"gfx1030", oddOnly + "%r = call i32 @.permlane16(i32 -1, i32 %id, " + reversed + ", i1 0, i1 1)", "1:0"},
		{"gfx1030", oddOnly + "%r = call i32 @.permlane16(i32 -1, i32 %id, " + reversed + ", i1 1, i1 0)", "1:14"},
		{"gfx1200", "%s = mul i32 %id, 3; %r = call i32 @.permlanex16.var(i32 -1, i32 %id, i32 %s, i1 0, i1 0)", "1:19 6:18 17:3"},
		{"gfx1100/64", "%r = call i32 @.permlane64(i32 %id)", "1:33 40:8"},
		{"gfx1100", "%r = call i32 @.permlane64(i32 %id)", "1:1 40:40"},
		{"gfx950", swap(16, 0), "1:1 17:101 33:33 49:133"},
		{"gfx950", swap(16, 1), "1:17 17:117 33:49"},
		{"gfx950", swap(32, 0), "17:17 49:117"},
		{"gfx1030", "%r = call i32 @.mov.dpp8(i32 %id, i32 u0x053977)", "0:7 9:14 23:16"},
		{"gfx1030", "%r = call i32 @.update.dpp(i32 0, i32 %id, i32 u0x165, i32 15, i32 15, i1 0)", "0:5 20:17"},
		{"gfx1100/64", far, "0:1 32:33"},
		{"gfx1200/64", far, "0:33 32:1"},
		{"gfx1200", "%r = call i32 @.wave.id()", "31:0 32:1"},
	})
}

func TestWholeWave(t *testing.T) {
	const shifted = "%s = call i32 @.set.inactive(i32 %v, i32 1000); %d = call i32 @.update.dpp(i32 0, i32 %s, i32 u0x111, i32 15, i32 15, i1 0); %t = add i32 %s, %d;"
	runLanes(t, 20, []laneCase{
		{"gfx900", oddOnly + shifted + "%r = call i32 @.strict.wwm(i32 %t)", "1:1001 19:1019"},
		{"gfx900", oddOnly + shifted + "%l = call i32 @.readlane(i32 %t, i32 63); %r = call i32 @.strict.wwm(i32 %l)", "1:2000"},
		{"gfx900", oddOnly + shifted + "br label %c; c: %r = call i32 @.strict.wwm(i32 %t)", "cannot execute whole-wave code"},
	})
}

func TestSplitBarriers(t *testing.T) {
	const (
		signal = "call void @.s.barrier.signal(i32 -1);"
		wait   = "call void @.s.barrier.wait(i16 -1);"
		write  = "%p = getelementptr i32, p3 @slots, i32 %id; store i32 %id, p3 %p;"
		read   = "%o = sub i32 63, %id; %q = getelementptr i32, p3 @slots, i32 %o; %r = load i32, p3 %q;"
	)
	runLanes(t, 64, []laneCase{
		{"gfx1200", write + signal + "call void @.s.wait.dscnt(i16 0); call void @.iglp.opt(i32 0);" + wait + read, "0:63 63:0"},
		{"gfx1200", wait + read, "has not signaled"},
		{"gfx1200", "call void @.s.barrier.signal(i32 -3);" + read, "barrier -3"},
	})
	for body, races := range map[string]bool{write + signal + wait + read: false, signal + write + wait + read: true, write + signal + read + wait: true} {
		p, _ := program(t, abbreviations.Replace(kernel(body)), interp.Options{Hardware: on(t, "gfx1200"), Races: true})
		if outcome, err := p.Launch(oneGroup(64), launch.Limits{}); err != nil || (outcome.Undecided != "") != races {
			t.Errorf("%s: %v, %v", body, outcome, err)
		}
	}
}

func TestBuffers(t *testing.T) {
	const bound = 0x27000
	resource := func(stride, records, flags int) string {
		return fmt.Sprintf("%%b = call p8 @.make.buffer.rsrc(p1 @words, i16 %d, i64 %d, i32 %d); %%o = shl i32 %%id, 2;", stride, records, flags)
	}
	const (
		load       = "%r = call i32 @.raw.ptr.buffer.load(p8 %b, i32 %o, i32 0, i32 0)"
		moved      = "%r = call i32 @.raw.ptr.buffer.load(p8 %b, i32 %o, i32 8, i32 0)"
		structured = "%r = call i32 @.struct.ptr.buffer.load(p8 %b, i32 %id, i32 8, i32 0, i32 0)"
		second     = "%v = call <2 x i32> @.raw.ptr.buffer.load(p8 %b, i32 %o, i32 0, i32 0); %r = call i32 @llvm.vector.reduce.add(<2 x i32> %v)"
		word       = "%w = and i32 %id, 7; %q = getelementptr i32, p1 @words, i32 %w; %r = load i32, p1 %q"
		slot       = "%q = getelementptr i32, p3 @slots, i32 %id; %r = load i32, p3 %q"
		fat        = "%f = addrspacecast p8 %b to p7 ; %g = getelementptr i32, p7 %f, i32 %id;"
	)
	runLanes(t, 16, []laneCase{
		{"gfx942", resource(0, 12, bound) + load, "0:10 2:12 3:0 15:0"},
		{"gfx942", resource(0, 12, 0) + load, "0:0"},
		{"gfx942", resource(0, 64, bound) + load, "out of bounds: 4 bytes at offset 32 of @words"},
		{"gfx942", resource(0, 12, bound) + second, "1:23 2:12 3:0"},
		{"gfx942", resource(0, 12, bound) + moved, "0:12 2:14 3:0"},
		{"gfx1100", resource(0, 12, bound|3<<28) + moved, "0:12 1:0"},
		{"gfx942", resource(0, 10, bound) + load, "2:12 3:0"},
		{"gfx1100", resource(0, 10, bound|3<<28) + load, "1:11 2:0"},
		{"gfx1100", resource(0, 4, bound|2<<28) + load, "out of bounds"},
		{"gfx942", resource(8, 2, bound) + structured, "0:12 1:14 2:0"},
		{"gfx1200", resource(8, 2, bound|1<<28) + structured, "0:12 1:14 2:0"},
		{"gfx1200", resource(8, 2, bound) + structured, "0:0"},
		{"gfx1200", resource(12, 2, bound) + structured, "0:12 1:15 2:0"},
		{"gfx942", resource(-1<<15, 12, bound) + load, "cannot execute an access to a swizzled buffer"},
		{"gfx942", resource(0, 12, bound) + "call void @.raw.ptr.buffer.store(i64 -1, p8 %b, i32 8, i32 0, i32 0);" + word, "1:11 2:-1 3:13"},
		{"gfx942", resource(0, 12, bound) + "%r = call i32 @.raw.ptr.buffer.atomic.add(i32 5, p8 %b, i32 8, i32 0, i32 0)", "0:12 2:22"},
		{"gfx942", resource(0, 12, bound) + "%x = call i64 @.raw.ptr.buffer.atomic.add(i64 5, p8 %b, i32 8, i32 0, i32 0);" + word, "2:12"},
		{"gfx942", resource(0, 12, bound) + "%x = call i32 @.raw.ptr.buffer.atomic.cmpswap(i32 7, i32 11, p8 %b, i32 %o, i32 0, i32 0);" + word, "0:10 1:7"},
		{"gfx942", resource(0, 12, bound) + "%i = ptrtoint p8 %b to i128; %v = bitcast i128 %i to <4 x i32>;" +
			"%r = call i32 @.raw.buffer.load(<4 x i32> %v, i32 %o, i32 0, i32 0)", "2:12 3:0"},
		{"gfx942", resource(0, 12, bound) + "%i = ptrtoint p8 %b to i128; %v = bitcast i128 %i to <4 x i32>;" +
			"%r = call i32 @.s.buffer.load(<4 x i32> %v, i32 %o, i32 0)", "2:12 3:0"},
		{"gfx942", resource(0, 12, bound) + fat + "%r = load i32, p7 %g", "2:12 3:0"},
		{"gfx942", resource(0, 12, bound) + fat + "%x = atomicrmw sub p7 %g, i32 1 monotonic;" + word, "2:11 3:13"},
		{"gfx942", resource(0, 12, bound) + fat + "%m = alloca p7 , addrspace(5); store p7 %g, ptr addrspace(5) %m; %h = load p7 , ptr addrspace(5) %m;" +
			"%x = load i32, p7 %h; %y = ptrtoint p7 %h to i32; %r = add i32 %x, %y", "2:20 3:12"},
		{"gfx942", resource(0, 12, bound) + fat + "%e = icmp eq p7 %f, %g; %r = zext i1 %e to i32", "0:1 1:0"},
		{"gfx942", resource(0, 12, bound) + fat + "call void @llvm.memcpy(p3 @slots, p7 %f, i32 64, i1 0);" + slot, "2:12 3:0"},
		{"gfx942", resource(0, 12, bound) + "call void @llvm.memset(p3 @slots, i8 -1, i32 512, i1 0);" +
			"call void @.raw.ptr.buffer.load.lds(p8 %b, p3 @slots, i32 4, i32 %o, i32 0, i32 4, i32 0);" + slot, "0:-1 1:11 2:12 3:0"},
		{"gfx942", "call void @llvm.memset(p3 @slots, i8 -1, i32 512, i1 0); %g = getelementptr i8, p1 @words, i32 %id;" +
			"call void @.global.load.lds(p1 %g, p3 @slots, i32 1, i32 0, i32 0);" + slot, "0:10 1:0 4:11"},
		{"gfx950", "call void @llvm.memset(p3 @slots, i8 -1, i32 512, i1 0); call void @.load.to.lds(p1 @words, p3 @slots, i32 12, i32 0, i32 0);" + slot, "2:12 3:-1 4:10"},
		{"gfx900", "%m = insertelement <2 x i1> <i1 1, i1 0>, i1 %odd, i32 1; %v = call <2 x i32> @llvm.masked.load(p1 @words, <2 x i1> %m, <2 x i32> splat (i32 1));" +
			"%r = call i32 @llvm.vector.reduce.add(<2 x i32> %v)", "0:11 1:21"},
	})
}

func TestTransposingReads(t *testing.T) {
	// Each lane's elements are its ID times 4 or 8, counting up.
	const fill = "%t = trunc i32 %id to i16; %m = mul i16 %t, 4; %i = insertelement <4 x i16> poison, i16 %m, i32 0;" +
		"%s = shufflevector <4 x i16> %i, <4 x i16> poison, <4 x i32> zeros; %v = add <4 x i16> %s, <i16 0, i16 1, i16 2, i16 3>;" +
		"%p = getelementptr i64, p3 @slots, i32 %id; store <4 x i16> %v, p3 %p;"
	const read = "%x = call <4 x i16> @.ds.read.tr16.b64(p3 %p); %e = extractelement <4 x i16> %x, i32 2; %r = zext i16 %e to i32"
	const global = "%w = lshr i32 %id, 1; %h = and i32 %w, 3; %p = getelementptr i32, p1 @words, i32 %h; %x = call <N x i16> @.global.load.tr.b128(p1 %p);" +
		"%e = extractelement <N x i16> %x, i32 3; %r = zext i16 %e to i32"
	runLanes(t, 64, []laneCase{
		{"gfx950", fill + read, "0:32 5:37 21:101"},
		{"gfx950", fill + "br i1 %odd, label %a, label %b; b: ret void; a:" + read, "while some lanes are off"},
		{"gfx942", fill + read, "cannot execute @llvm.amdgcn.ds.read.tr16.b64"},
		{"gfx1200", strings.ReplaceAll(global, "N", "8"), "0:11 1:0 4:13 14:14"},
		{"gfx1200/64", strings.ReplaceAll(global, "N", "4"), "4:13 36:15"},
	})
}

// oneHot defines a vector of zeros, but for a value in one item of the lanes for which lane%period is some number.
func oneHot(name, typ string, period, lane, item int, value string) string {
	elem := strings.Trim(typ[strings.Index(typ, "x ")+2:], ">")
	return strings.NewReplacer("$", "%"+name).Replace(fmt.Sprintf("$.l = urem i32 %%id, %d; $.c = icmp eq i32 $.l, %d;"+
		"$.v = insertelement %s zeros, %s %s, i32 %d; $ = select i1 $.c, %[3]s $.v, %[3]s zeros;", period, lane, typ, elem, value, item))
}

// multiplied calls a matrix intrinsic, and makes %r of one item of the result.
func multiplied(typ, call string, item int) string {
	elem := strings.Trim(typ[strings.Index(typ, "x ")+2:], ">")
	conversion := "fptosi " + elem + " %e to i32"
	if elem == "i32" {
		conversion = "add i32 %e, 0"
	}
	return fmt.Sprintf("%%d = call %s @.%s; %%e = extractelement %[1]s %%d, i32 %[3]d; %%r = %s", typ, strings.ReplaceAll(call, "C", typ+" zeros"), item, conversion)
}

func TestMatrices(t *testing.T) {
	const h4, h8, h16, f4, f8, f16, w4, w8 = "<4 x half>", "<8 x half>", "<16 x half>", "<4 x float>", "<8 x float>", "<16 x float>", "<4 x i32>", "<8 x i32>"
	halves := func(typ string, period, aLane, aItem, bLane, bItem int) string {
		return oneHot("a", typ, period, aLane, aItem, "2.0") + oneHot("b", typ, period, bLane, bItem, "3.0")
	}
	const floats = "%a = uitofp i32 %id to float; %b = fadd float %a, 100.0;"
	const doubles = "%a = uitofp i32 %id to double; %d = call double @.mfma.f64.4x4x4f64(double %a, double 1.0, double 1000.0, i32 0, i32 0, i32 5); %r = fptosi double %d to i32"
	const ones = "mfma.f32.16x16x32.fp8.bf8(i64 u0x40, i64 u0x44, C, i32 0, i32 0, i32 0)"
	// A[1][70] is an fp8 2, and B[70][2] an fp4 3. The third run of A's second row has a scale of 8.
	scaled := oneHot("a", w8, 64, 1, 5, "u0x400000") + oneHot("b", w4, 64, 34, 0, "u0x5000000") + "%t = icmp eq i32 %id, 33; %s = select i1 %t, i32 u0x8200, i32 u0x7f00;"
	runLanes(t, 64, []laneCase{
		// A[13][6] and B[6][3] give D[13][3].
		{"gfx942", halves(h4, 64, 45, 2, 35, 2) + multiplied(f16, "mfma.f32.32x32x8f16(<4 x half> %a, <4 x half> %b, C, i32 0, i32 0, i32 0)", 5), "3:0 35:6 36:0"},
		{"gfx942", floats + multiplied(f4, "mfma.f32.4x4x1f32(float %a, float %b, C, i32 0, i32 0, i32 0)", 2), "0:200 5:630"},
		{"gfx942", floats + multiplied(f4, "mfma.f32.4x4x1f32(float %a, float %b, C, i32 2, i32 3, i32 3)", 2), "0:1624 63:7130"},
		{"gfx942", floats + multiplied(f4, "mfma.f32.16x16x4f32(float %a, float %b, C, i32 1, i32 0, i32 0)", 2), "cbsz 1"},
		{"gfx942", doubles, "0:-1096 4:-1112 16:-1100"},
		{"gfx90a", doubles, "which gfx90a does not define"},
		{"gfx942", multiplied(f4, ones, 0), "0:8"},
		{"gfx950", multiplied(f4, ones, 0), "0:32"},
		{"gfx900", multiplied(f4, ones, 0), "on gfx900"},
		{"gfx90a", multiplied(w4, "mfma.i32.16x16x16i8(i32 u0x02ff, i32 u0x0103, C, i32 0, i32 0, i32 0)", 0), "0:-4"},
		{"gfx942", multiplied(f4, "mfma.f32.16x16x8.xf32(<2 x float> <float 4099.0, float 0.0>, <2 x float> splat (float 1.0), C, i32 0, i32 0, i32 0)", 0), "0:16384"},
		{"gfx950", scaled + multiplied(f4, "mfma.scale.f32.16x16x128.f8f6f4(<8 x i32> %a, <4 x i32> %b, C, i32 0, i32 4, i32 1, i32 %s, i32 0, i32 127)", 1), "2:48 3:0"},
		{"gfx950", scaled + multiplied(f4, "mfma.scale.f32.16x16x128.f8f6f4(<8 x i32> %a, <4 x i32> %b, C, i32 0, i32 4, i32 0, i32 0, i32 0, i32 0)", 1), "2:6"},
		// The second set of indices makes A's fourth item in lane 17 A[1][15].
		{"gfx942", oneHot("a", h4, 64, 17, 3, "2.0") + oneHot("b", h8, 64, 18, 7, "3.0") +
			multiplied(f4, "smfmac.f32.16x16x32.f16(<4 x half> %a, <8 x half> %b, C, i32 u0xc444, i32 0, i32 1)", 1), "2:6 3:0"},
		// A[1][33] meets B[33][2], which lies in the later registers of the first lanes.
		{"gfx950", oneHot("a", h8, 64, 33, 1, "2.0") + oneHot("b", h16, 64, 2, 9, "3.0") +
			multiplied(f4, "smfmac.f32.16x16x64.f16(<8 x half> %a, <16 x half> %b, C, i32 u0x4444, i32 0, i32 0)", 1), "2:6 3:0"},
		// A[13][6] and B[6][3] again.
		{"gfx1100", halves(h16, 16, 13, 6, 3, 6) + multiplied(f8, "wmma.f32.16x16x16.f16(<16 x half> %a, <16 x half> %b, C)", 6), "3:0 19:6"},
		{"gfx1100/64", halves(h16, 16, 13, 6, 3, 6) + multiplied(h8, "wmma.f16.16x16x16.f16(<16 x half> %a, <16 x half> %b, C, i1 1)", 7), "3:0 19:6"},
		{"gfx1100", halves(h16, 32, 13, 6, 3, 6) + multiplied(f8, "wmma.f32.16x16x16.f16(<16 x half> %a, <16 x half> %b, C)", 6), "differs between lanes 3 and 19"},
		{"gfx1200", halves(h8, 32, 29, 2, 19, 2) + multiplied(f8, "wmma.f32.16x16x16.f16(<8 x half> %a, <8 x half> %b, C)", 5), "3:0 19:6"},
		{"gfx1200/64", halves(h4, 64, 29, 2, 19, 2) + multiplied(f4, "wmma.f32.16x16x16.f16(<4 x half> %a, <4 x half> %b, C)", 1), "19:0 51:6"},
		{"gfx1200", halves(h4, 64, 29, 2, 19, 2) + multiplied(f4, "wmma.f32.16x16x16.f16(<4 x half> %a, <4 x half> %b, C)", 1), "with the type"},
		{"gfx1200", multiplied(w8, "wmma.i32.16x16x16.iu4(i1 1, i32 15, i1 0, i32 15, C, i1 0)", 0), "0:-30"},
		{"gfx1200", multiplied(w8, "wmma.i32.16x16x16.iu4(i1 0, i32 1, i1 0, i32 1, <8 x i32> splat (i32 u0x7ffffffe), i1 1)", 0), "0:2147483647"},
		// The indices make A's sixth item in lane 1 A[1][19].
		{"gfx1200", oneHot("a", h8, 32, 1, 5, "2.0") + oneHot("b", h16, 32, 2, 11, "3.0") +
			multiplied(f8, "swmmac.f32.16x16x32.f16(<8 x half> %a, <16 x half> %b, C, i16 u0x4c44)", 1), "2:6 3:0"},
	})
}

// call runs instructions that define %r as one work-item, with bounds.
func call(t *testing.T, cpu, result, body string) *interp.Outcome {
	t.Helper()
	text := fmt.Sprintf("define %s @f() {\n%s\nret %[1]s %%r\n}", result, strings.ReplaceAll(abbreviations.Replace(body), ";", "\n"))
	p, m := program(t, text, interp.Options{Hardware: on(t, cpu), Bounds: true})
	outcome, err := p.Call(interp.Call{Function: m.Lookup(ir.Name{Text: "f"})}, launch.Limits{})
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	return outcome
}

func TestDotsAndConversions(t *testing.T) {
	const saturate = "call void @.s.setreg(i32 1473, i32 1);"
	for _, c := range []struct {
		cpu, before, call string
		want              uint64
	}{
		{"gfx1030", "", "i32 @.sdot4(i32 u0x80ff0201, i32 u0x02030405, i32 1000, i1 0)", 1000 + 5 + 8 - 3 - 256},
		{"gfx1030", "", "i32 @.udot8(i32 -1, i32 -1, i32 -5, i1 0)", 8*225 - 5},
		{"gfx1030", "", "i32 @.udot2(<2 x i16> splat (i16 -1), <2 x i16> splat (i16 -1), i32 0, i1 1)", 0xffffffff},
		{"gfx1100", "", "i32 @.sudot4(i1 1, i32 255, i1 0, i32 255, i32 256, i1 0)", 1},
		{"gfx1030", "", "float @.fdot2(<2 x half> <half 1.5, half 2.0>, <2 x half> <half 2.0, half -4.0>, float 7.0, i1 0)", 0x40000000},
		{"gfx1030", "", "float @.fdot2(<2 x half> splat (half 2.0), <2 x half> splat (half 2.0), float 0.0, i1 1)", 0x3f800000},
		{"gfx1100", "", "float @.fdot2(<2 x half> splat (half 0xH0001), <2 x half> splat (half 1.0), float 0.0, i1 0)", 0x34000000},
		{"gfx90a", "", "float @.fdot2(<2 x half> splat (half 0xH0001), <2 x half> splat (half 1.0), float 0.0, i1 0)", 0},
		{"gfx1200", "", "float @.dot4.f32.fp8.bf8(i32 u0x40000038, i32 u0x3c00003c, float 1.0)", 0x40800000},
		{"gfx942", "", "float @.cvt.f32.fp8(i32 u0x4000, i32 1)", 0x3f800000},
		{"gfx1200", "", "<2 x float> @.cvt.pk.f32.bf8(i32 u0xc03c0000, i1 1)", 0xc0000000_3f800000},
		{"gfx950", "", "i32 @.cvt.pk.fp8.f32(float 1.0625, float -500.0, i32 u0x1234, i1 1)", 0xff381234},
		{"gfx950", saturate, "i32 @.cvt.pk.fp8.f32(float 1.0625, float -500.0, i32 u0x1234, i1 1)", 0xfe381234},
		{"gfx942", "", "i32 @.cvt.sr.fp8.f32(float 1.03125, i32 u0xc0000000, i32 -1, i32 2)", 0xff41ffff},
		{"gfx950", "", "<2 x half> @.cvt.scalef32.f16.fp8(<2 x half> splat (half 1.0), i32 u0x3800, float 7.0, i32 1, i1 1)", 0x4400_3c00},
		{"gfx950", "", "<2 x bfloat> @.cvt.scalef32.pk.bf16.fp4(i32 u0xf10000, float 2.0, i32 2)", 0xc140_3f80},
		{"gfx950", "", "i32 @.cvt.scalef32.pk.fp4.f32(i32 -1, float 12.0, float -2.0, float 4.0, i32 1)", 0xffff95ff},
		{"gfx950", "", "<2 x i16> @.cvt.scalef32.pk.bf8.f16(<2 x i16> zeros, <2 x half> <half 2.0, half 4.0>, float 2.0, i1 0)", 0x403c},
		{"gfx950", "", "<6 x i32> @.cvt.scalef32.2xpk16.fp6.f32(<16 x float> splat (float 1.0), <16 x float> zeros, float 1.0)", 0x8008008008008008},
		{"gfx950", "", "<32 x half> @.cvt.scalef32.pk32.f16.bf6(<6 x i32> splat (i32 u0xb0c), float 1.0)", 0xbc00_3c00},
		{"gfx950", "", "i32 @.bitop3(i32 u0xf0, i32 u0xcc, i32 u0xaa, i32 u0xea)", 0xea},
		{"gfx950", "", "i32 @.prng.b32(i32 u0x80000001)", 199},
		{"gfx950", "", "i16 @.ashr.pk.i8.i32(i32 -1000, i32 20, i32 2)", 0x0580},
		{"gfx900", "", "<2 x i16> @.cvt.pk.i16(i32 -40000, i32 5)", 0x0005_8000},
		{"gfx900", "", "<2 x i16> @.cvt.pknorm.i16(float -2.0, float 0.25)", 0x2000_8001},
		{"gfx900", "", "i32 @.wave.reduce.sub(i32 5, i32 0)", 0xfffffffb},
		{"gfx900", "", "i32 @.s.wqm(i32 u0x2001)", 0xf00f},
		{"gfx900", "", `half @llvm.fptrunc.round(float 2051.0, metadata !"round.towardzero")`, 0x6801},
	} {
		typ, _, _ := strings.Cut(c.call, " @")
		var got [8]byte
		copy(got[:], call(t, c.cpu, typ, c.before+"%r = call "+c.call).Result.Data)
		if got := binary.LittleEndian.Uint64(got[:]); got != c.want {
			t.Errorf("%s on %s: got %#x, want %#x", c.call, c.cpu, got, c.want)
		}
	}
}

func TestBoundOfASum(t *testing.T) {
	// In order and in float, 1 is lost beside 2^24, and the sum is 0.
	const cancels = "%r = call float @.fdot2(<2 x half> <half 1.0, half 4096.0>, <2 x half> <half 1.0, half -4096.0>, float 16777216.0, i1 0)"
	const plain = "%r = call float @.fdot2(<2 x half> splat (half 1.0), <2 x half> splat (half 1.0), float 1.0, i1 0)"
	const matrix = "%d = call <4 x float> @.mfma.f32.16x16x4f32(float 1.0, float 2.0, <4 x float> zeros, i32 0, i32 0, i32 0); %r = extractelement <4 x float> %d, i32 0"
	for _, c := range []struct {
		body    string
		other   float64
		allowed bool
	}{{cancels, 0, true}, {cancels, 100, false}, {plain, 3.0000002, true}, {plain, 3.0001, false}, {matrix, 7.9999995, true}, {matrix, 8.001, false}} {
		other := interp.Bytes{Data: binary.LittleEndian.AppendUint32(nil, uint32(fp.Single.Round(c.other)))}
		want := call(t, "gfx942", "float", c.body).Result
		if verdict := want.Compare(other); (verdict == interp.Comparison{Mismatch: -1}) != c.allowed {
			t.Errorf("%s is %s; %v gets %+v", c.body, want.Float(0, fp.Single), c.other, verdict)
		}
	}
}

func TestDynamicLocalMemoryHasTheSizeOfTheLaunch(t *testing.T) {
	text := abbreviations.Replace(kernel("%p = getelementptr i32, p3 @rest, i32 %id; %r = load i32, p3 %p")) + "\n@rest = external addrspace(3) global [0 x i32]"
	p, _ := program(t, text, interp.Options{})
	l := oneGroup(4)
	for size, fits := range map[uint32]bool{16: true, 12: false} {
		l.LDS = &size
		if _, err := p.Run(l, launch.Limits{}); (err == nil) != fits {
			t.Errorf("with %d bytes: %v", size, err)
		}
	}
}

func TestRetiredAtomics(t *testing.T) {
	const declaration = "\ndeclare i32 @.atomic.inc.i32.p1(p1 , i32, i32, i32, i1)"
	p, _ := program(t, abbreviations.Replace(kernel("%r = call i32 @.atomic.inc.i32.p1(p1 @count, i32 2, i32 0, i32 0, i1 0)")+declaration), interp.Options{})
	result, err := p.Run(oneGroup(4), launch.Limits{})
	if err != nil || result.Buffers[0][8] != 2 || result.Buffers[0][12] != 0 {
		t.Errorf("got %v, %v", result, err)
	}
}
