package ir

// Builder makes instructions at a place. Those that could be computed from
// constants return a [Value], which may be a constant.
type Builder struct {
	At       Position
	FastMath Flags // given to each floating-point operation
	Location *Node // the !dbg of each instruction; may be nil

	fn     *Function
	origin *Inst
	name   string
}

// NewBuilder returns a builder whose instructions come from origin, and take its
// source location. The origin may be nil.
func NewBuilder(at Position, origin *Inst) *Builder {
	b := &Builder{At: at, fn: at.block.fn, origin: origin}
	if origin != nil {
		b.Location = origin.Meta.Get(DebugLocation)
	}
	return b
}

// Named names the next instruction that the builder makes.
func (b *Builder) Named(name string) *Builder {
	b.name = name
	return b
}

// Add inserts an instruction just as described.
func (b *Builder) Add(props Props, t *Type, operands ...Value) *Inst {
	if b.Location != nil && props.Meta.Get(DebugLocation) == nil {
		props.Meta = props.Meta.With(DebugLocation, b.Location)
	}
	inst := b.fn.NewInst(props, t, operands...)
	if b.origin != nil {
		inst.origin = b.origin.id
	}
	if b.name != "" && t != Void {
		inst.name = b.fn.unit.unique(b.name)
	}
	b.name = ""
	Insert(b.At, inst)
	return inst
}

// Compute is Add with the builder's fast-math flags, for an operation without side
// effects. Where [Fold] gives a constant, it returns that and inserts nothing.
func (b *Builder) Compute(props Props, t *Type, operands ...Value) Value {
	if folded := Fold(props, t, operands...); folded != nil {
		b.name = ""
		return folded
	}
	if takesFastMath(props.Op, t) {
		props.Flags |= b.FastMath
	}
	return b.Add(props, t, operands...)
}

func takesFastMath(op Opcode, t *Type) bool {
	switch op {
	case FNeg, FAdd, FSub, FMul, FDiv, FRem, FCmp, FPTrunc, FPExt:
		return true
	case Phi, Select, Call:
		return t.HoldsFloats()
	}
	return false
}

// Binary makes a binary operator.
func (b *Builder) Binary(op Opcode, x, y Value) Value {
	return b.Compute(Props{Op: op}, x.Type(), x, y)
}

// FNeg negates a float.
func (b *Builder) FNeg(x Value) Value { return b.Compute(Props{Op: FNeg}, x.Type(), x) }

// Freeze makes a freeze.
func (b *Builder) Freeze(x Value) Value { return b.Add(Props{Op: Freeze}, x.Type(), x) }

// Compare makes an icmp or an fcmp, as the predicate says.
func (b *Builder) Compare(pred Predicate, x, y Value) Value {
	op := ICmp
	if pred <= FloatTrue {
		op = FCmp
	}
	return b.Compute(Props{Op: op, Pred: pred}, x.Type().WithScalar(I1), x, y)
}

// Select makes a select.
func (b *Builder) Select(cond, then, otherwise Value) Value {
	return b.Compute(Props{Op: Select}, then.Type(), cond, then, otherwise)
}

// Cast makes a cast, or returns x if it has the type already.
func (b *Builder) Cast(op Opcode, x Value, t *Type) Value {
	if x.Type() == t {
		b.name = ""
		return x
	}
	return b.Compute(Props{Op: op}, t, x)
}

// Resize truncates an integer to type t, or extends it with extend: ZExt or SExt.
func (b *Builder) Resize(extend Opcode, x Value, t *Type) Value {
	if t.Scalar().Bits < x.Type().Scalar().Bits {
		return b.Cast(Trunc, x, t)
	}
	return b.Cast(extend, x, t)
}

// ExtractElement reads a constant lane of a vector.
func (b *Builder) ExtractElement(vector Value, lane int) Value {
	return b.Compute(Props{Op: ExtractElement}, vector.Type().Elem, vector, ConstInt(I64, int64(lane)))
}

// InsertElement replaces a constant lane of a vector.
func (b *Builder) InsertElement(vector, elem Value, lane int) Value {
	return b.Compute(Props{Op: InsertElement}, vector.Type(), vector, elem, ConstInt(I64, int64(lane)))
}

// Shuffle makes a shufflevector. A negative lane is poison.
func (b *Builder) Shuffle(x, y Value, mask []int) Value {
	lanes := make([]Value, len(mask))
	for i, lane := range mask {
		lanes[i] = ConstInt(I32, int64(lane))
		if lane < 0 {
			lanes[i] = Poison(I32)
		}
	}
	return b.Compute(Props{Op: ShuffleVector}, Vector(len(mask), x.Type().Elem), x, y, Aggregate(Vector(len(mask), I32), lanes))
}

// ExtractValue reads a member of a struct or an array.
func (b *Builder) ExtractValue(aggregate Value, path ...int) Value {
	return b.Compute(Props{Op: ExtractValue, Indices: path}, aggregate.Type().Member(path...), aggregate)
}

// InsertValue replaces a member of a struct or an array.
func (b *Builder) InsertValue(aggregate, member Value, path ...int) Value {
	return b.Compute(Props{Op: InsertValue, Indices: path}, aggregate.Type(), aggregate, member)
}

// Offset adds a number of bytes to a pointer.
func (b *Builder) Offset(pointer, bytes Value) Value {
	return b.Compute(Props{Op: GetElementPtr, ElemType: I8}, pointer.Type(), pointer, bytes)
}

// Load makes a plain load.
func (b *Builder) Load(t *Type, pointer Value, align int64) *Inst {
	return b.Add(Props{Op: Load, Align: align}, t, pointer)
}

// Store makes a plain store.
func (b *Builder) Store(v, pointer Value, align int64) *Inst {
	return b.Add(Props{Op: Store, Align: align}, Void, v, pointer)
}

// Phi makes a phi with no entries; see [Inst.AddIncoming].
func (b *Builder) Phi(t *Type) *Inst { return b.Add(Props{Op: Phi}, t) }

// call calls a function with its own calling convention.
func (b *Builder) call(callee *Global, args ...Value) *Inst {
	t := callee.ValueType
	props := Props{Op: Call, Site: &CallSite{Signature: Signature{Conv: callee.Conv}, FuncType: t, NumArgs: len(args)}}
	if takesFastMath(Call, t.Elem) {
		props.Flags = b.FastMath
	}
	return b.Add(props, t.Elem, append([]Value{callee}, args...)...)
}

// Intrinsic calls an intrinsic at the types of its result and arguments.
func (b *Builder) Intrinsic(in Intrinsic, result *Type, args ...Value) *Inst {
	params := make([]*Type, len(args))
	for i, arg := range args {
		params[i] = arg.Type()
	}
	return b.call(b.fn.global.Module.declaration(in, Func(result, false, params...)), args...)
}

// CallNamed calls the function with a name, and declares it if the module does not.
func (b *Builder) CallNamed(name string, result *Type, args ...Value) *Inst {
	params := make([]*Type, len(args))
	for i, arg := range args {
		params[i] = arg.Type()
	}
	m, t := b.fn.global.Module, Func(result, false, params...)
	callee := m.Lookup(Name{Text: name})
	if callee == nil || callee.ValueType != t {
		callee = &Global{Module: m, Kind: FunctionGlobal, Name: Name{Text: name}, ValueType: t, Intrinsic: LookupIntrinsic(name)}
	}
	return b.call(callee, args...)
}

// Jump makes an unconditional branch.
func (b *Builder) Jump(target *Block) *Inst { return b.Add(Props{Op: Br}, Void, target) }

// Branch makes a conditional branch.
func (b *Builder) Branch(cond Value, then, otherwise *Block) *Inst {
	return b.Add(Props{Op: Br}, Void, cond, then, otherwise)
}

// Ret returns one value or none.
func (b *Builder) Ret(result ...Value) *Inst { return b.Add(Props{Op: Ret}, Void, result...) }
