package gcn_test

import (
	"flag"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wavestep/backend/gcn/internal/gcntest"
)

// dialect says how a CPU's assembly spells the parts of its memory model.
type dialect struct {
	cpu string
	// drain matches each counter that a wait takes to zero.
	drain *regexp.Regexp
	// cacheControl matches an instruction that invalidates or writes back.
	cacheControl *regexp.Regexp
	cacheBit     *regexp.Regexp
	// access matches a memory instruction, and private one that can only reach private memory.
	access, private *regexp.Regexp
}

// dialectOf returns that of a target. Where the assembly of two differs, neither has the other's words.
func dialectOf(cpu string) dialect {
	return dialect{
		cpu:          cpu,
		drain:        regexp.MustCompile(`(vm|lgkm|vs|load|store|ds|km)cnt\(0\)`),
		cacheControl: regexp.MustCompile(`^(buffer_(wb|inv|gl)|global_(wb|inv)).*`),
		cacheBit:     regexp.MustCompile(`\b(glc|slc|dlc|sc0|sc1|nt|scope:\w+|th:TH_(LOAD|STORE)\w+)\b`),
		access:       regexp.MustCompile(`^(ds_|(global|flat|buffer|scratch)_(load|store|atomic))`),
		private:      regexp.MustCompile(`^(buffer|scratch)_`),
	}
}

// modelTargets has each memory model, in each mode.
var modelTargets = []string{"gfx900", "gfx90a", "gfx90a+tgsplit", "gfx942", "gfx942+tgsplit", "gfx950",
	"gfx1030", "gfx1030+cumode", "gfx1100", "gfx1100+cumode", "gfx1200", "gfx1200+cumode"}

var probeStride = flag.Int("stride", 23, "test every so manyth probe of the memory model, from another start for each target; 1 tests all")

// narrower gives the scope that each takes in.
var narrower = map[string]string{"scope:SCOPE_SYS": "scope:SCOPE_DEV", "scope:SCOPE_DEV": "scope:SCOPE_SE"}

// ownWait matches a wait for zero whose counters stand in its mnemonic.
var ownWait = regexp.MustCompile(`s_wait(?:cnt)?_([a-z]+cnt)(?:_(dscnt))? (?:null, )?0x0\b`)

// TestMemoryModelAgainstLLC fails where our code for an access or a fence takes fewer precautions than llc's.
func TestMemoryModelAgainstLLC(t *testing.T) {
	llc, err := exec.LookPath("llc-22")
	if err != nil {
		t.Skip(err)
	}
	all := slices.Concat(orderedProbes(), updateProbes(), hintedProbes())
	for start, cpu := range modelTargets {
		t.Run(cpu, func(t *testing.T) {
			t.Parallel()
			var probes []probe
			for i, p := range all {
				if strings.HasPrefix(cpu, "gfx1") && strings.Contains(p.text, "usub_") {
					continue // llc 22 fails to select these
				}
				if i%*probeStride == start%*probeStride || strings.HasPrefix(p.text, "fence") {
					probes = append(probes, p)
				}
			}
			d, module := dialectOf(cpu), moduleOf(probes)
			command := exec.Command(llc, gcntest.LLVMFlags(cpu)...)
			command.Stdin = strings.NewReader(module)
			var complaint strings.Builder
			command.Stderr = &complaint
			output, err := command.Output()
			if err != nil {
				t.Fatalf("%v\n%.2000s", err, complaint.String())
			}
			build, err := gcntest.Compile(module, gcntest.Options(cpu))
			if err != nil {
				t.Fatal(err)
			}
			d.compare(t, probes, probeCode(t, string(output), len(probes)), probeCode(t, build.Assembly, len(probes)))
		})
	}
}

func (d *dialect) compare(t *testing.T, probes []probe, theirs, ours []string) {
	const mostShown = 20
	seen, failures := map[string]bool{}, 0
	for i, p := range probes {
		want, got := d.precautions(p, theirs[i]), d.precautions(p, ours[i])
		maps.Copy(seen, want)
		maps.DeleteFunc(want, func(precaution string, _ bool) bool { return got[precaution] })
		if len(want) == 0 {
			continue
		}
		t.Errorf("%s lacks %q", p.text, slices.Sorted(maps.Keys(want)))
		failures++
		switch failures {
		case 1:
			t.Logf("llc:%s\nours:%s", theirs[i], ours[i])
		case mostShown:
			t.FailNow()
		}
	}
	// The patterns of a dialect must find something of each kind in llc's code.
	all := strings.Join(slices.Collect(maps.Keys(seen)), "\n")
	for _, kind := range []string{"before the access", "after the access", "before cache control", "the bit", "compare-and-swap", "aperture"} {
		if !strings.Contains(all, kind) {
			t.Errorf("nothing in llc's code counts as %q", kind)
		}
	}
}

var (
	compareAndSwap = regexp.MustCompile(`cmpswap|cmpst`)
	blockLabel     = regexp.MustCompile(`(?m)^(\.LBB|; %bb)`)
	probeLabel     = regexp.MustCompile(`(?m)^probe\d+:.*$`)
)

// precautions lists what the code of a probe does for the sake of its access, which is
// the last one in the text: a loop of compare-and-swap starts with a load.
func (d *dialect) precautions(p probe, code string) map[string]bool {
	found, drained := map[string]bool{}, map[string]bool{}
	branchesBySpace := strings.Contains(code, "src_shared_base")
	if strings.Contains(code, "src_private_base") && !branchesBySpace {
		found["a test of the aperture"] = true
	}
	_, code, _ = strings.Cut(code, "; start")
	if branchesBySpace { // as llc does; the branch for global memory counts
		blocks := blockLabel.Split(code, -1)
		code = blocks[slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, "global_atomic") })]
	}
	var lines []string
	at := -1
	for line := range strings.Lines(code) {
		line = ownWait.ReplaceAllString(strings.TrimSpace(line), "$1(0) $2(0)")
		if d.access.MatchString(line) && d.private.MatchString(line) == (p.space == privateSpace) {
			at = len(lines)
		}
		if line == "; end" {
			break
		}
		lines = append(lines, line)
	}
	for i, line := range lines {
		side := " before the access"
		if i > at {
			side = " after the access"
		}
		for _, counter := range d.drain.FindAllString(line, -1) {
			found[counter+side], drained[counter] = true, true
		}
		if control := d.cacheControl.FindString(line); control != "" {
			found[control+side] = true
			for counter := range drained {
				found[counter+" before cache control"] = true
			}
		}
		if i == at {
			clear(drained)
			for _, bit := range d.cacheBit.FindAllString(line, -1) {
				for ; bit != ""; bit = narrower[bit] {
					found["the bit "+bit] = true
				}
			}
			if compareAndSwap.MatchString(line) {
				found["compare-and-swap"] = true
			}
		}
	}
	return found
}

func probeCode(t *testing.T, assembly string, count int) []string {
	functions := probeLabel.Split(assembly, -1)[1:]
	if len(functions) != count {
		t.Fatalf("found %d functions, want %d", len(functions), count)
	}
	for i, code := range functions {
		functions[i], _, _ = strings.Cut(code, ".Lfunc_end")
	}
	return functions
}

// probe is one instruction on the pointer %p and the values %x and %y. Its result, if any, is %r.
type probe struct {
	space         int
	value, result string // types
	text          string
}

// moduleOf puts each probe after stores to global memory and LDS, so that every wait has something to wait for.
func moduleOf(probes []probe) string {
	var text strings.Builder
	text.WriteString("target triple = \"amdgcn-amd-amdhsa\"\n!0 = !{}\n!1 = !{i32 1}\n!2 = !{i32 5, i32 6}\n!3 = !{i32 1, i32 5}\n")
	for i, p := range probes {
		result := p.result + " %r"
		if p.result == "void" {
			result = p.result
		}
		fmt.Fprintf(&text, `define %s @probe%d(ptr addrspace(%d) %%p, %s %%x, %[4]s %%y, ptr addrspace(1) %%g, ptr addrspace(3) %%l) {
  store i32 0, ptr addrspace(1) %%g
  store i32 0, ptr addrspace(3) %%l
  call void asm sideeffect "; start", "~{memory}"()
  %s
  call void asm sideeffect "; end", "~{memory}"()
  ret %s
}
`, p.result, i, p.space, p.value, p.text, result)
	}
	return text.String()
}

const privateSpace = 5

var (
	spaces   = []int{0, 1, 3, privateSpace}
	integers = []string{"i8", "i16", "i32", "i64"}
	scopes   = []string{"singlethread", "wavefront", "workgroup", "agent", "",
		"singlethread-one-as", "wavefront-one-as", "workgroup-one-as", "agent-one-as", "one-as"}
	orderings = []string{"monotonic", "acquire", "release", "acq_rel", "seq_cst"}
)

func loadProbe(space int, t, prefix, suffix string) probe {
	return probe{space, t, t, fmt.Sprintf("%%r = load %s %s, ptr addrspace(%d) %%p %s", prefix, t, space, suffix)}
}

func storeProbe(space int, t, prefix, suffix string) probe {
	return probe{space, t, "void", fmt.Sprintf("store %s %s %%x, ptr addrspace(%d) %%p %s", prefix, t, space, suffix)}
}

func updateProbe(space int, t, op, suffix string) probe {
	return probe{space, t, t, fmt.Sprintf("%%r = atomicrmw %s ptr addrspace(%d) %%p, %s %%x %s", op, space, t, suffix)}
}

func swapProbe(space int, t, prefix, suffix string) probe {
	const text = "%%s = cmpxchg %s ptr addrspace(%d) %%p, %s %%x, %[3]s %%y %s  %%r = extractvalue {%[3]s, i1} %%s, 0"
	return probe{space, t, t, fmt.Sprintf(text, prefix, space, t, suffix)}
}

// orderedProbes has each kind of access with every ordering, scope, address space and width.
func orderedProbes() (probes []probe) {
	for _, scope := range scopes {
		in := fmt.Sprintf("syncscope(%q) ", scope)
		for _, ordering := range orderings[1:] {
			probes = append(probes, probe{0, "i32", "void", "fence " + in + ordering})
		}
		for _, space := range spaces {
			for _, t := range integers {
				if t != "i32" && strings.HasSuffix(scope, "one-as") {
					continue // width and this suffix have nothing to do with each other
				}
				for _, ordering := range []string{"unordered", "monotonic", "acquire", "seq_cst"} {
					probes = append(probes, loadProbe(space, t, "atomic", in+ordering+", align 8"),
						storeProbe(space, t, "atomic", in+strings.Replace(ordering, "acquire", "release", 1)+", align 8"))
				}
				for _, ordering := range orderings {
					probes = append(probes, updateProbe(space, t, "add", in+ordering))
					for _, failure := range []string{"monotonic", "acquire", "seq_cst"} {
						probes = append(probes, swapProbe(space, t, "", in+ordering+" "+failure))
					}
				}
			}
		}
	}
	return probes
}

// updateProbes has each operation of atomicrmw with each promise about its memory.
func updateProbes() (probes []probe) {
	promises := []string{"", ", !amdgpu.no.remote.memory !0", ", !amdgpu.no.fine.grained.memory !0", ", !noalias.addrspace !2", ", !noalias.addrspace !3"}
	add := func(operations string, types ...string) {
		for op := range strings.FieldsSeq(operations) {
			for _, space := range spaces[:3] {
				for _, t := range types {
					for i, promise := range promises {
						probes = append(probes, updateProbe(space, t, op, fmt.Sprintf("syncscope(%q) acq_rel%s", scopes[i], promise)),
							updateProbe(space, t, op, "acq_rel"+promise))
					}
				}
			}
		}
	}
	add("xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat", "i32", "i64")
	add("xchg or", "i8")
	add("xchg fadd fmax", "half", "float", "double")
	add("fsub fmin fmaximum fminimum", "float")
	add("fadd", "<2 x half>", "<2 x float>")
	add("xchg", "ptr")
	return probes
}

// hintedProbes has the volatile and the nontemporal accesses.
func hintedProbes() (probes []probe) {
	for _, space := range spaces {
		for _, t := range integers {
			for _, access := range []func(int, string, string, string) probe{loadProbe, storeProbe} {
				probes = append(probes, access(space, t, "volatile", ""), access(space, t, "", ", !nontemporal !1"), access(space, t, "volatile", ", !nontemporal !1"))
				for _, scope := range scopes[:5] {
					suffix := fmt.Sprintf("syncscope(%q) monotonic, align 8", scope)
					probes = append(probes, access(space, t, "atomic volatile", suffix), access(space, t, "atomic", suffix+", !nontemporal !1"))
				}
			}
			probes = append(probes, updateProbe(space, t, "volatile add", "monotonic"), swapProbe(space, t, "weak volatile", "monotonic monotonic"))
		}
	}
	return probes
}
