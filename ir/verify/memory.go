package verify

import (
	"cmp"
	"errors"
	"fmt"

	"wavestep/ir"
	"wavestep/ir/target"
)

func checkSized(t *ir.Type) error {
	if t.Is(ir.Unsized) {
		return fmt.Errorf("the type %v has no size, so it cannot be in memory", t)
	}
	return nil
}

func (o *operation) checkMemory() error {
	switch o.Op {
	case ir.GetElementPtr:
		return o.checkAddress()
	case ir.Fence:
		if o.Ordering < ir.Acquire {
			return errors.New("a fence must be acquire, release, acq_rel or seq_cst")
		}
		return nil
	}
	if o.Align <= 0 || o.Align&(o.Align-1) != 0 {
		return fmt.Errorf("an alignment must be a power of two, not %d", o.Align)
	}
	switch o.Op {
	case ir.Alloca:
		return o.checkAlloca()
	case ir.Load:
		return o.checkAccess(0, o.result, ir.Release)
	case ir.Store:
		return cmp.Or(o.checkAccess(1, o.typeOf(0), ir.Acquire), o.match("result", o.result, ir.Void))
	case ir.CmpXchg:
		return o.checkCmpXchg()
	}
	return o.checkRMW()
}

// checkAccess checks a load or a store, which cannot have the ordering that suits the other.
func (o *operation) checkAccess(address int, moved *ir.Type, unsuited ir.Ordering) error {
	if o.Ordering == unsuited || o.Ordering == ir.AcqRel {
		return fmt.Errorf("a %v cannot be %v", o.Op, o.Ordering)
	}
	return o.checkMoved(address, moved)
}

func (o *operation) checkMoved(address int, t *ir.Type) error {
	if err := cmp.Or(o.need("address", o.typeOf(address), scalarPointer), checkSized(t)); err != nil {
		return err
	}
	if o.Ordering == ir.NotAtomic {
		return nil
	}
	if bits := o.module.Layout.Bits(t); t.IsAggregate() || t.Scalable || bits < 8 || bits&(bits-1) != 0 {
		return fmt.Errorf("an atomic operation needs a number or a pointer whose size in bytes is a power of two, not %v", t)
	}
	return nil
}

func (o *operation) checkAlloca() error {
	switch {
	case len(o.args) > 0 && !o.typeOf(0).IsInt():
		return o.need("count", o.typeOf(0), scalarInteger)
	case o.result.Space != ir.PrivateSpace && target.ArchOf(o.module.Triple) == target.GCN: // R600's older IR has them in space 0.
		return fmt.Errorf("on amdgcn an alloca must be in addrspace(%d), not %d", ir.PrivateSpace, o.result.Space)
	case o.ElemType.Is(ir.NeverOnStack):
		return fmt.Errorf("the type %v cannot be on the stack", o.ElemType)
	}
	return cmp.Or(checkSized(o.ElemType), o.need("result", o.result, scalarPointer))
}

// holdsOne reports whether an alloca has room for exactly one value.
func holdsOne(alloca *ir.Inst) bool {
	return alloca.NumOperands() == 0 || isNumber(alloca.Operand(0), 1)
}

func isNumber(v ir.Value, want uint64) bool {
	c := ir.Number(v)
	return c != nil && c.Bits() == want
}

func (o *operation) checkCmpXchg() error {
	t := o.typeOf(1)
	switch {
	case o.Ordering < ir.Monotonic || o.Failure < ir.Monotonic:
		return errors.New("a cmpxchg must be at least monotonic")
	case o.Failure == ir.Release || o.Failure == ir.AcqRel:
		return fmt.Errorf("a cmpxchg that fails stores nothing, so it cannot be %v", o.Failure)
	case !t.IsInt() && !t.IsPointer():
		return fmt.Errorf("cmpxchg compares integers or pointers, not %v", t)
	}
	return cmp.Or(o.checkMoved(0, t), o.match("new value", o.typeOf(2), t), o.match("result", o.result, ir.Struct(false, t, ir.I1)))
}

func (o *operation) checkRMW() error {
	t := o.typeOf(1)
	var err error
	switch {
	case o.Ordering < ir.Monotonic:
		err = errors.New("an atomicrmw must be at least monotonic")
	case ir.RMWFAdd <= o.RMW && o.RMW <= ir.RMWFMinimum:
		err = o.need("value", t, floats)
	case o.RMW != ir.RMWXchg:
		err = o.need("value", t, scalarInteger)
	case t.IsVector():
		err = fmt.Errorf("xchg takes an integer, a float or a pointer, not %v", t)
	}
	return cmp.Or(err, o.checkMoved(0, t), o.match("result", o.result, t))
}

func (o *operation) checkAddress() error {
	if err := cmp.Or(o.need("base", o.typeOf(0), pointers), checkSized(o.ElemType)); err != nil {
		return err
	}
	if o.in != nil && o.ElemType.Kind == ir.StructKind && o.ElemType.Is(ir.HoldsScalable) {
		return fmt.Errorf("getelementptr cannot count in %v, which holds a scalable vector", o.ElemType)
	}
	want, reached := o.typeOf(0), o.ElemType
	for i, index := range o.args[1:] {
		t := index.Type()
		if err := o.need("index", t, integers); err != nil {
			return err
		}
		if t.IsVector() && want.IsVector() && !ir.SameShape(t, want) {
			return errors.New("the vectors in a getelementptr must have one length")
		} else if t.IsVector() {
			want = t.WithScalar(want.Scalar())
		}
		if i > 0 {
			var err error
			if reached, err = indexed(reached, index); err != nil {
				return err
			}
		}
	}
	return o.match("result", o.result, want)
}

// indexed returns the member that an index of a getelementptr leads to.
func indexed(t *ir.Type, index ir.Value) (*ir.Type, error) {
	switch t.Kind {
	case ir.ArrayKind, ir.VectorKind:
		return t.Elem, nil
	case ir.StructKind:
		c := ir.Number(index)
		if c == nil || c.Type() != ir.I32 || index.Type().Scalable {
			return nil, fmt.Errorf("an index into the struct %v must be a constant i32", t)
		}
		if c.Bits() >= uint64(len(t.Fields)) {
			return nil, fmt.Errorf("%v has no member %v", t, c)
		}
		return t.Fields[c.Bits()], nil
	}
	return nil, fmt.Errorf("too many indexes: %v has no members", t)
}
