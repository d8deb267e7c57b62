package ir

import (
	"cmp"
	"errors"
	"fmt"
)

func checkSized(t *Type) error {
	if !t.isSized() {
		return fmt.Errorf("the type %v has no size, so it cannot be in memory", t)
	}
	return nil
}

func (o *operation) checkMemory() error {
	switch o.Op {
	case GetElementPtr:
		return o.checkAddress()
	case Fence:
		if o.Ordering < Acquire {
			return errors.New("a fence must be acquire, release, acq_rel or seq_cst")
		}
		return nil
	}
	if o.Align <= 0 || o.Align&(o.Align-1) != 0 {
		return fmt.Errorf("an alignment must be a power of two, not %d", o.Align)
	}
	switch o.Op {
	case Alloca:
		if len(o.args) > 0 && !o.typeOf(0).IsInt() {
			return o.need("count", o.typeOf(0), scalarInteger)
		}
		return cmp.Or(checkSized(o.ElemType), o.need("result", o.result, scalarPointer))
	case Load:
		return cmp.Or(o.checkAccess(0, o.result, Release), o.checkRange())
	case Store:
		return cmp.Or(o.checkAccess(1, o.typeOf(0), Acquire), o.match("result", o.result, Void))
	case CmpXchg:
		return o.checkCmpXchg()
	}
	return o.checkRMW()
}

// checkAccess checks a load or a store, which cannot have the ordering that suits the other.
func (o *operation) checkAccess(address int, moved *Type, unsuited Ordering) error {
	if o.Ordering == unsuited || o.Ordering == AcqRel {
		return fmt.Errorf("a %v cannot be %v", o.Op, o.Ordering)
	}
	return o.checkMoved(address, moved)
}

func (o *operation) checkMoved(address int, t *Type) error {
	if err := cmp.Or(o.need("address", o.typeOf(address), scalarPointer), checkSized(t)); err != nil {
		return err
	}
	if bits := t.Scalar().Bits * t.Lanes(); o.Ordering != NotAtomic && !pointers.holds(t) && (bits < 8 || bits&(bits-1) != 0) {
		return fmt.Errorf("an atomic operation needs a number or a pointer whose size in bytes is a power of two, not %v", t)
	}
	return nil
}

func (o *operation) checkCmpXchg() error {
	t := o.typeOf(1)
	switch {
	case o.Ordering < Monotonic || o.Failure < Monotonic:
		return errors.New("a cmpxchg must be at least monotonic")
	case o.Failure == Release || o.Failure == AcqRel:
		return fmt.Errorf("a cmpxchg that fails stores nothing, so it cannot be %v", o.Failure)
	case !t.IsInt() && !t.IsPointer():
		return fmt.Errorf("cmpxchg compares integers or pointers, not %v", t)
	}
	return cmp.Or(o.checkMoved(0, t), o.match("new value", o.typeOf(2), t), o.match("result", o.result, Struct(false, t, I1)))
}

func (o *operation) checkRMW() error {
	t := o.typeOf(1)
	var err error
	switch {
	case o.Ordering < Monotonic:
		err = errors.New("an atomicrmw must be at least monotonic")
	case RMWFAdd <= o.RMW && o.RMW <= RMWFMinimum:
		err = o.need("value", t, floats)
	case o.RMW != RMWXchg:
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
	want, reached := o.typeOf(0), o.ElemType
	for i, index := range o.args[1:] {
		t := index.Type()
		if err := o.need("index", t, integers); err != nil {
			return err
		}
		if t.IsVector() && want.IsVector() && !sameShape(t, want) {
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
func indexed(t *Type, index Value) (*Type, error) {
	switch t.Kind {
	case ArrayKind, VectorKind:
		return t.Elem, nil
	case StructKind:
		c := Number(index)
		if c == nil || c.typ != I32 {
			return nil, fmt.Errorf("an index into the struct %v must be a constant i32", t)
		}
		if c.bits >= uint64(len(t.Fields)) {
			return nil, fmt.Errorf("%v has no member %v", t, c)
		}
		return t.Fields[c.bits], nil
	}
	return nil, fmt.Errorf("too many indexes: %v has no members", t)
}

// checkRange checks the !range of a load or a call.
func (o *operation) checkRange() error {
	node := o.Meta.Get("range")
	if node == nil {
		return nil
	}
	ok := len(node.Fields) > 0 && len(node.Fields)%2 == 0
	for i := range node.Fields {
		bound := node.Const(i)
		ok = ok && bound != nil && bound.kind == IntConst && bound.typ == o.result.Scalar()
	}
	if !ok {
		return fmt.Errorf("!range must list pairs of integers of the result's type, %v", o.result.Scalar())
	}
	return nil
}
