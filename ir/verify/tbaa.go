package verify

import (
	"errors"
	"fmt"

	"wavestep/ir"
)

// A tag of type-based alias analysis names the type of an object, the type that is accessed
// and its offset in the object. A type is a name and pairs of a member and its offset; a
// scalar's one member is its parent. Types with sizes start with their parent instead.

func isRoot(t *ir.Node) bool { return len(t.Fields) < 2 }

// maxTypeDepth ends a walk through types that form a cycle.
const maxTypeDepth = 1 << 12

func isScalarType(t *ir.Node) bool {
	for range maxTypeDepth {
		parent := nodeAt(t, 1)
		switch {
		case parent == nil || !isTextAt(t, 0) || len(t.Fields) > 3, len(t.Fields) == 3 && (!isIntAt(t, 2) || !t.Const(2).IsZero()):
			return false
		case isRoot(parent):
			return true
		}
		t = parent
	}
	return false
}

func checkAccessTag(tag *ir.Node) error {
	if len(tag.Fields) < 3 || !isNodeAt(tag, 0) {
		return checkScalarTag(tag)
	}
	base, access := nodeAt(tag, 0), nodeAt(tag, 1)
	sized, flag := isNodeAt(access, 0) && len(access.Fields) >= 3, 3
	if sized {
		flag++
	}
	switch {
	case access == nil || !isIntAt(tag, 2) || sized && !isIntAt(tag, 3) || len(tag.Fields) > flag+1:
		return errors.New("must hold a base type, an access type, an offset and at most a flag")
	case !isFlagAt(tag, flag):
		return errors.New("must have 0 or 1 as its flag for constant memory")
	case sized:
		return nil
	case !isScalarType(access):
		return errors.New("must access a scalar type: a name and a parent that leads to a root")
	}
	return checkAccessPath(base, access, tag.Const(2))
}

// isFlagAt reports whether an operand is 0, 1 or missing.
func isFlagAt(n *ir.Node, index int) bool {
	return index >= len(n.Fields) || isIntAt(n, index) && n.Const(index).Bits() <= 1
}

// checkScalarTag checks the oldest form, in which the tag is the type.
func checkScalarTag(tag *ir.Node) error {
	t := tag
	if len(tag.Fields) == 3 {
		t = &ir.Node{Fields: tag.Fields[:2]}
	}
	return require(isScalarType(t) && isFlagAt(tag, 2), "must hold a base type, an access type and an offset, or be a scalar type")
}

// checkAccessPath follows an offset from the base type down to a root.
func checkAccessPath(t, access *ir.Node, start *ir.Const) error {
	offset, reached := start.Bits(), false
	for depth := 0; !isRoot(t); depth++ {
		scalar := isScalarType(t)
		switch {
		case depth > maxTypeDepth:
			return errors.New("has a type that contains itself")
		case scalar && offset != 0:
			return errors.New("has an offset into the middle of a scalar")
		case !scalar && !isStructType(t, start.Type()):
			return fmt.Errorf("has a type that is not a name and pairs of a member and an %v offset, in increasing order", start.Type())
		}
		reached = reached || t == access
		member := 1
		for member+2 < len(t.Fields) && t.Const(member+3).Bits() <= offset {
			member += 2
		}
		if !scalar {
			if t.Const(member+1).Bits() > offset {
				break
			}
			offset -= t.Const(member + 1).Bits()
		}
		t = nodeAt(t, member)
	}
	return require(reached, "has a base type that does not hold its access type at that offset")
}

func isStructType(t *ir.Node, offsetType *ir.Type) bool {
	var previous uint64
	for i := 1; i < len(t.Fields); i += 2 {
		if !isNodeAt(t, i) || !isIntAt(t, i+1) || t.Const(i+1).Type() != offsetType || t.Const(i+1).Bits() < previous {
			return false
		}
		previous = t.Const(i + 1).Bits()
	}
	return isTextAt(t, 0)
}
