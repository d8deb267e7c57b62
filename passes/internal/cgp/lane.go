package cgp

import (
	"fmt"

	"wavestep/ir"
	"wavestep/ir/target"
)

// countsLanes reports whether a call of mbcnt counts all the lanes below this one in the wave.
func (p *pass) countsLanes(call *ir.Inst) bool {
	low := call
	if call.Intrinsic() == ir.GCNMbcntHi {
		low = ir.AsIntrinsic(call.Arg(1), ir.GCNMbcntLo)
	} else if p.cpu.WaveSize != 32 {
		return false
	}
	return low != nil && ir.Same(call.Arg(0), i32(-1)) && ir.Same(low.Arg(0), i32(-1)) && ir.Same(low.Arg(1), i32(0))
}

// laneID takes a lane's number from its work-item ID where the work-group's shape ties the two.
func (p *pass) laneID(call *ir.Inst) bool {
	if !p.countsLanes(call) {
		return false
	}
	try := p.rec.Try("lane-id", call.Ref())
	defer try.End()
	size, ok := target.RequiredWorkGroupSize(p.fn.Global())
	width, wave := size[0], p.cpu.WaveSize
	switch {
	case !ok:
		return try.Decline("%v is the lane's number, but the function has no !reqd_work_group_size", call)
	case size[1]*size[2] > 1 && (width < wave || width&(width-1) != 0):
		return try.Decline("rows of %d work-items are not a power of two of whole waves", width)
	case !try.Fire("every row of %d work-items starts a wave, so the lane's number follows from workitem.id.x", width):
		return false
	}
	b := before(call)
	id := b.Intrinsic(ir.GCNWorkitemIDX, ir.I32)
	props, site := id.Props(), *id.Site
	site.ResultAttrs = ir.Attrs{{Key: "range", Value: fmt.Sprint("i32 0, ", width)}}
	props.Site = &site
	id.SetProps(props)
	if width == wave {
		return replaceNow(call, id)
	}
	return replaceNow(call, b.Binary(ir.And, id, i32(wave-1)))
}

// upperLaneCount drops mbcnt.hi in a kernel that is one wave of 32 lanes wide.
func (p *pass) upperLaneCount(call *ir.Inst) bool {
	if size, _ := target.RequiredWorkGroupSize(p.fn.Global()); p.cpu.WaveSize != 32 || size[0] != 32 {
		return false
	}
	try := p.rec.Try("mbcnt-hi", call.Ref())
	defer try.End()
	return try.Fire("a wave of 32 lanes has no upper half for %v to count", call) && replaceNow(call, call.Arg(1))
}
