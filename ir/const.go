package ir

import (
	"math/big"
	"slices"
)

// ConstKind classifies a constant.
type ConstKind uint8

// The kinds of constant.
const (
	IntConst       ConstKind = iota // 7, true
	FloatConst                      // 1.5
	ZeroConst                       // null, none, zeroinitializer; never an integer or a float
	UndefConst                      // undef
	PoisonConst                     // poison
	AggregateConst                  // a struct, array or vector, member by member
	SplatConst                      // splat (i32 1)
	BytesConst                      // c"text"
	ExprConst                       // getelementptr (i8, ptr @g, i64 4)
	SpelledConst                    // blockaddress, no_cfi and the like, kept as written
)

// Const is a constant other than a global's address. It never changes.
type Const struct {
	kind ConstKind
	typ  *Type
	bits uint64 // the low 64 bits of an integer or a float
	*constParts
}

// constParts is what most constants lack. Those share noParts.
type constParts struct {
	wide  *big.Int // all the bits, unsigned, where the type has more than 64
	elems []Value
	text  string
	expr  *Props
}

var noParts = &constParts{}

// smallInts are most of a function's constants.
var smallInts = func() (table [256]struct{ narrow, wide Const }) {
	for n := range table {
		table[n].narrow, table[n].wide = Const{IntConst, I32, uint64(n), noParts}, Const{IntConst, I64, uint64(n), noParts}
	}
	return table
}()

// uniform returns a constant that is all of one kind, such as zero or poison.
func uniform(kind ConstKind, t *Type) *Const { return &Const{kind: kind, typ: t, constParts: noParts} }

// ConstInt returns v, wrapped to the integer type t, or a splat of it if t is a vector.
func ConstInt(t *Type, v int64) *Const {
	if t.Scalar().Bits > 64 {
		return ConstBig(t, big.NewInt(v))
	}
	return ConstBits(t, uint64(v))
}

// ConstBool returns true or false.
func ConstBool(v bool) *Const {
	if v {
		return ConstBits(I1, 1)
	}
	return ConstBits(I1, 0)
}

// ConstBits returns the integer or float of type t with a bit pattern, or a splat of it.
func ConstBits(t *Type, bits uint64) *Const {
	if t.IsVector() {
		return Splat(t, ConstBits(t.Elem, bits))
	}
	if bits < uint64(len(smallInts)) {
		switch t {
		case I32:
			return &smallInts[bits].narrow
		case I64:
			return &smallInts[bits].wide
		}
	}
	c := &Const{kind: IntConst, typ: t, bits: bits, constParts: noParts}
	if t.IsFloat() {
		c.kind = FloatConst
	}
	if t.Bits < 64 {
		c.bits &= 1<<t.Bits - 1
	} else if t.Bits > 64 {
		c.constParts = &constParts{wide: new(big.Int).SetUint64(bits)}
	}
	return c
}

// ConstBig is ConstBits for any width. A negative pattern wraps.
func ConstBig(t *Type, bits *big.Int) *Const {
	if t.IsVector() {
		return Splat(t, ConstBig(t.Elem, bits))
	}
	if t.Bits <= 64 && bits.IsUint64() {
		return ConstBits(t, bits.Uint64())
	}
	c := ConstBits(t, new(big.Int).And(bits, allOnes(64)).Uint64())
	if t.Bits > 64 {
		c.wide.And(bits, allOnes(t.Bits))
	}
	return c
}

func allOnes(bits int) *big.Int {
	one := big.NewInt(1)
	return new(big.Int).Sub(new(big.Int).Lsh(one, uint(bits)), one)
}

// ConstFloat returns the half, bfloat, float or double nearest to v, or a splat of it.
func ConstFloat(t *Type, v float64) *Const {
	format, _ := t.Format()
	return ConstBits(t, format.Round(v))
}

// Zero returns the constant of type t with no bit set.
func Zero(t *Type) *Const {
	if t.IsInt() || t.IsFloat() {
		return ConstBits(t, 0)
	}
	return uniform(ZeroConst, t)
}

// Undef returns undef of type t.
func Undef(t *Type) *Const { return uniform(UndefConst, t) }

// Poison returns poison of type t.
func Poison(t *Type) *Const { return uniform(PoisonConst, t) }

// Splat returns the vector of type t with elem in every lane.
func Splat(t *Type, elem Value) *Const {
	if c, ok := elem.(*Const); ok {
		switch {
		case c.IsZero():
			return Zero(t)
		case c.IsUndefined():
			return uniform(c.kind, t)
		}
	}
	return &Const{kind: SplatConst, typ: t, constParts: &constParts{elems: []Value{elem}}}
}

// Aggregate returns the struct, array or vector of type t with these constant
// members, in its simplest form: zero, undef, poison or a splat where it is one.
func Aggregate(t *Type, members []Value) *Const {
	all := func(holds func(*Const) bool) bool {
		return !slices.ContainsFunc(members, func(v Value) bool { c, ok := v.(*Const); return !ok || !holds(c) })
	}
	switch {
	case all((*Const).IsZero):
		return Zero(t)
	case all(func(c *Const) bool { return c.kind == PoisonConst }):
		return Poison(t)
	case all(func(c *Const) bool { return c.kind == UndefConst }):
		return Undef(t)
	case t.IsVector() && all(func(c *Const) bool { return Same(c, members[0]) }):
		return Splat(t, members[0])
	}
	return &Const{kind: AggregateConst, typ: t, constParts: &constParts{elems: members}}
}

// Bytes returns the array of i8 that holds text.
func Bytes(text string) *Const {
	return &Const{kind: BytesConst, typ: Array(len(text), I8), constParts: &constParts{text: text}}
}

// Expr returns a constant expression of type t.
func Expr(props Props, t *Type, operands ...Value) *Const {
	return &Const{kind: ExprConst, typ: t, constParts: &constParts{expr: &props, elems: operands}}
}

// Spelled returns a constant that nothing here computes with and that prints as text.
func Spelled(t *Type, text string) *Const {
	return &Const{kind: SpelledConst, typ: t, constParts: &constParts{text: text}}
}

// Type returns the type of the constant.
func (c *Const) Type() *Type { return c.typ }

// Kind classifies the constant.
func (c *Const) Kind() ConstKind { return c.kind }

func (c *Const) String() string { return spell(c) }

// Bits returns the low 64 bits of an integer or a float, zero-extended.
func (c *Const) Bits() uint64 { return c.bits }

// Int returns the low 64 bits of an integer, sign-extended.
func (c *Const) Int() int64 {
	spare := max(64-c.typ.Bits, 0)
	return int64(c.bits) << spare >> spare
}

// Big returns all the bits of an integer or a float as a new unsigned number.
func (c *Const) Big() *big.Int {
	if c.wide != nil {
		return new(big.Int).Set(c.wide)
	}
	return new(big.Int).SetUint64(c.bits)
}

// SignedBig returns an integer of any width as a new signed number.
func (c *Const) SignedBig() *big.Int {
	v := c.Big()
	if v.Bit(c.typ.Bits-1) == 1 {
		v.Sub(v, new(big.Int).Lsh(big.NewInt(1), uint(c.typ.Bits)))
	}
	return v
}

// Float returns the value of a half, bfloat, float or double.
func (c *Const) Float() float64 {
	format, _ := c.typ.Format()
	return format.Float(c.bits)
}

// IsZero reports whether no bit of the constant is set.
func (c *Const) IsZero() bool {
	if c.kind == IntConst || c.kind == FloatConst {
		return c.bits == 0 && (c.wide == nil || c.wide.Sign() == 0)
	}
	return c.kind == ZeroConst
}

// IsUndefined reports whether the constant is undef or poison.
func (c *Const) IsUndefined() bool { return c.kind == UndefConst || c.kind == PoisonConst }

// IsUndefined reports whether a value is the constant undef or poison.
func IsUndefined(v Value) bool {
	c, ok := v.(*Const)
	return ok && c.IsUndefined()
}

// Member returns a field or element of a struct, array or vector, whatever its
// form. It returns nil for a constant expression.
func (c *Const) Member(index int) Value {
	switch c.kind {
	case ZeroConst:
		return Zero(c.typ.Member(index))
	case UndefConst, PoisonConst:
		return uniform(c.kind, c.typ.Member(index))
	case AggregateConst:
		return c.elems[index]
	case SplatConst:
		return c.elems[0]
	case BytesConst:
		return ConstBits(I8, uint64(c.text[index]))
	}
	return nil
}

// Expr returns the operation and operands of a constant expression.
func (c *Const) Expr() (*Props, []Value) { return c.expr, c.elems }

// Number returns v if it is an integer or float constant, its element if it is
// a vector with one such constant in every lane, and otherwise nil.
func Number(v Value) *Const {
	c, ok := v.(*Const)
	switch {
	case !ok:
		return nil
	case c.kind == IntConst || c.kind == FloatConst:
		return c
	case c.typ.IsVector() && (c.kind == SplatConst || c.kind == ZeroConst):
		return Number(c.Member(0))
	}
	return nil
}
