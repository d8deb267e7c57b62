package legalize

import (
	"wavestep/analysis"
	"wavestep/backend/gcn/internal/machine"
	"wavestep/backend/internal/rewrite"
	"wavestep/ir"
)

// invariant marks a load of memory that does not change while the kernel runs.
const invariant ir.AttachmentKind = "invariant.load"

// loadArguments replaces a kernel's arguments by loads from the argument segment.
func loadArguments(f *ir.Function) {
	b := rewrite.At(ir.AtStart(f.Entry()), nil)
	var segment ir.Value
	for i, place := range machine.KernelArguments(f.Global()).Args {
		arg := f.Args()[i]
		if len(arg.Uses()) == 0 {
			continue
		}
		rewrite.Step(f, "kernel-argument", arg, func() {
			if segment == nil {
				segment = b.Intrinsic(ir.GCNKernargSegmentPtr, ir.Pointer(ir.ConstantSpace))
			}
			ir.ReplaceUses(arg, loadArgument(b, segment, arg, place))
		}, "%v is at offset %d of the argument segment", arg, place.Offset)
	}
}

// segmentAlign is the alignment of the argument segment.
const segmentAlign = 16

func loadArgument(b rewrite.Builder, segment ir.Value, arg *ir.Arg, place machine.KernelArgument) ir.Value {
	t := arg.Type()
	load := func(t *ir.Type, offset int64) ir.Value {
		align := offset | segmentAlign
		props := ir.Props{Op: ir.Load, Align: align & -align, Meta: ir.Attachments{{Kind: invariant, Node: ir.Tuple()}}}
		if t.IsPointer() {
			props.Meta = props.Meta.With(analysis.ArgumentCopy, ir.Tuple(ir.ConstInt(ir.I32, int64(arg.Index()))))
		}
		return b.Add(props, t, b.OffsetBy(segment, offset))
	}
	start, end := place.Offset&^3, ir.AlignUp(place.Offset+b.Layout.StoreSize(t), 4)
	switch {
	case place.ByRef:
		return b.Cast(ir.AddrSpaceCast, b.OffsetBy(segment, place.Offset), t)
	case t.IsAggregate() || b.Layout.Bits(t) == 8*(end-start):
		return load(t, place.Offset)
	}
	// Scalar loads read whole dwords.
	dwords := b.OpInt(ir.LShr, load(ir.Int(int(8*(end-start))), start), 8*(place.Offset-start))
	return b.FromBits(b.Cast(ir.Trunc, dwords, ir.Int(int(b.Layout.Bits(t)))), t)
}
