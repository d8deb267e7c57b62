package target

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir"
)

// Misfit is the refusal of a function for a CPU that was assumed or forced on it.
type Misfit struct{ error }

func (Misfit) Unwrap() error { return errors.ErrUnsupported }

const amdgcnPrefix = "llvm.amdgcn."

// foreignIntrinsics start the names of the amdgcn intrinsics that gfx900 has no instruction for.
var foreignIntrinsics = strings.Fields(`
	mfma. smfmac. wmma. swmmac. fdot2 sdot udot sudot dot4.
	permlane mov.dpp8 ds.bpermute.fi bitop3 prng. tanh ashr.pk. sat.pk4. perm.pk16. add.max. add.min. pk.add. fma.legacy
	cvt.scale cvt.sr. cvt.f16. cvt.f32. cvt.pk.bf8 cvt.pk.fp8 cvt.pk.f16 cvt.pk.f32
	ds.read.tr ds.load.tr global.load.tr ds.bvh. image.bvh image.msaa. ds.add.gs. ds.sub.gs. ds.atomic.
	global.atomic.fm flat.atomic.fm global.atomic.ordered. global.load.async. global.store.async. tensor. cluster. cooperative.
	global.load.monitor. flat.load.monitor. global.prefetch flat.prefetch s.prefetch. s.buffer.prefetch.
	s.barrier. s.cluster. s.get.barrier. s.get.named. s.wakeup. s.wait. s.sendmsg.rtn s.sleep.var s.monitor. s.setprio.inc.
	s.get.waveid. s.ttracedata.imm wave.id interp.inreg. lds.direct. lds.param.
	raw.buffer.atomic.f raw.ptr.buffer.atomic.f struct.buffer.atomic.f struct.ptr.buffer.atomic.f
	raw.buffer.atomic.cond. raw.ptr.buffer.atomic.cond. struct.buffer.atomic.cond. struct.ptr.buffer.atomic.cond.
	image.atomic.f image.atomic.pk. image.atomic.add.flt. image.atomic.max.flt. image.atomic.min.flt.
	interp.p10.rtz. interp.p2.rtz. log.clamp rsq.legacy rcp.legacy buffer.wbinvl1.sc`)

// gfx900Instructions are the features named *-inst or *-insts that gfx900 has, without that ending.
var gfx900Instructions = strings.Fields(`
	16-bit add-no-carry ci cube cvt-norm cvt-pknorm-vop2 cvt-pknorm-vop3 ds-src2 extended-image flat-global flat-scratch
	gfx7-gfx8-gfx9 gfx8 gfx9 image int-clamp lerp mad-mac-f32 mad-mix qsad s-memtime sad scalar-flat-scratch`)

// foreignFeatures are the other features that gfx900 lacks.
var foreignFeatures = []string{"wavefrontsize32", "packed-fp32-ops", "sramecc", "tgsplit", "architected-flat-scratch", "real-true16"}

func isForeignFeature(name string) bool {
	if set, ok := strings.CutSuffix(strings.TrimSuffix(name, "s"), "-inst"); ok {
		return !slices.Contains(gfx900Instructions, set)
	}
	return slices.Contains(foreignFeatures, name)
}

func isOneOf(intrinsic string, starts []string) bool {
	name, ok := strings.CutPrefix(intrinsic, amdgcnPrefix)
	return ok && slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) })
}

// AssumeFor returns [DefaultCPU] as assumed for the IR in a text. One look
// at the text mostly spares [Options.CPUFor] a search through each body.
func AssumeFor(text string) *CPU {
	standard, _ := Lookup(DefaultCPU)
	cpu := standard.AsAssumed()
	for {
		at := strings.Index(text, amdgcnPrefix)
		if at < 0 || isOneOf(text[at:], foreignIntrinsics) {
			cpu.hasAllIntrinsics = at < 0
			return cpu
		}
		text = text[at+len(amdgcnPrefix):]
	}
}

// checkAssumption refuses a function that cannot be for [DefaultCPU].
func (o *Options) checkAssumption(g *ir.Global) error {
	var signs []string
	if o.CPU == nil || !o.CPU.hasAllIntrinsics {
		signs = search(g, func(operand ir.Value) string {
			if callee, ok := operand.(*ir.Global); ok && isOneOf(callee.Name.Text, foreignIntrinsics) {
				return callee.String()
			}
			return ""
		})
	}
	for feature := range strings.SplitSeq(g.Attrs.Value("target-features"), ",") {
		if name, on := strings.CutPrefix(feature, "+"); on && isForeignFeature(name) {
			signs = append(signs, feature)
		}
	}
	if signs == nil {
		return nil
	}
	return Misfit{fmt.Errorf("%v names no CPU, and cannot be for %s, which would be assumed: it uses %s; name its CPU with --mcpu",
		g, DefaultCPU, listed(signs))}
}

// search returns each thing that describe says of an operand in a function, or in one that is always inlined into it.
func search(g *ir.Global, describe func(operand ir.Value) string) (found []string) {
	if g.Source == nil {
		return nil
	}
	g = g.Module.Lookup(g.Name) // a pass may have given it another header
	for queue, i := []*ir.Global{g}, 0; i < len(queue); i++ {
		f, err := queue[i].Body()
		if err != nil {
			continue // whoever compiles it reports that
		}
		for inst := range f.Insts() {
			if callee := inst.Callee(); callee != nil && callee.Source != nil && inst.CallHas("alwaysinline") && !slices.Contains(queue, callee) {
				queue = append(queue, callee)
			}
			for n := range inst.NumOperands() {
				if text := describe(inst.Operand(n)); text != "" && !slices.Contains(found, text) {
					found = append(found, text)
				}
			}
		}
	}
	return found
}

func listed(names []string) string {
	const shown = 4
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
