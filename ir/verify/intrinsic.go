package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestep/ir"
)

// callRule is a rule for the calls of an intrinsic, beyond its signature. Its message follows the intrinsic's name.
type callRule func(call *ir.Inst) error

// intrinsicRules gives the rules by an intrinsic's name, less "llvm." and its types.
var intrinsicRules = func() map[string][]callRule {
	table := map[string][]callRule{}
	for _, rows := range [...]map[string][]callRule{generalRules, amdgpuRules} {
		for names, rules := range rows {
			for name := range strings.FieldsSeq(names) {
				table["llvm."+name] = append(table["llvm."+name], rules...)
			}
		}
	}
	return table
}()

var generalRules = map[string][]callRule{
	"bswap":     {holds("needs a width that is a multiple of 16", func(c *ir.Inst) bool { return resultBits(c)%16 == 0 })},
	"scmp ucmp": {holds("needs a result of at least 2 bits", func(c *ir.Inst) bool { return resultBits(c) >= 2 })},
	"scmp ucmp lround llround lrint llrint ptrmask": {checkShapes},
	"ptrmask": {holds("needs a mask as wide as the pointer's index", func(c *ir.Inst) bool {
		return fitsAddress(callerOf(c).Module, c.Arg(1).Type(), layoutOf(c).IndexBits(c.Type().Scalar().Space))
	})},
	"is.fpclass vp.is.fpclass":                    {holds("has only 10 classes to test for", func(c *ir.Inst) bool { return immediate(c, 1) < 1<<10 })},
	"smul.fix smul.fix.sat sdiv.fix sdiv.fix.sat": {holds("needs a scale below the width", func(c *ir.Inst) bool { return immediate(c, 2) < resultBits(c) })},
	"umul.fix umul.fix.sat udiv.fix udiv.fix.sat": {holds("needs a scale of at most the width", func(c *ir.Inst) bool { return immediate(c, 2) <= resultBits(c) })},
	"fptrunc.round":                               {holds("needs a rounding mode that is not dynamic", func(c *ir.Inst) bool { return slices.Contains(roundingModes[1:], textArg(c, 1)) })},
	"vector.insert":                               {func(c *ir.Inst) error { return checkSubvector(c.Type(), c.Arg(1).Type(), immediate(c, 2)) }},
	"vector.extract":                              {func(c *ir.Inst) error { return checkSubvector(c.Arg(0).Type(), c.Type(), immediate(c, 1)) }},
	"vector.splice.left vector.splice.right": {holds("needs an offset within the vector", func(c *ir.Inst) bool {
		return c.Type().Scalable || immediate(c, 2) <= uint64(c.Type().Len)
	})},
	"stepvector":                     {holds("needs integers of at least 8 bits", func(c *ir.Inst) bool { return integers.holds(c.Type()) && resultBits(c) >= 8 })},
	"get.active.lane.mask":           {holds("must return a vector of i1", func(c *ir.Inst) bool { return c.Type().Elem == ir.I1 })},
	"experimental.get.vector.length": {holds("needs a positive factor", func(c *ir.Inst) bool { return ir.Number(c.Arg(1)).Int() > 0 })},
	"vp.trunc vp.zext vp.sext vp.fptrunc vp.fpext vp.fptoui vp.fptosi vp.uitofp vp.sitofp vp.ptrtoint vp.inttoptr": {
		holds("needs vectors of one length", func(c *ir.Inst) bool { return ir.SameShape(c.Type(), c.Arg(0).Type()) })},
	"masked.gather":  {holds("needs a pointer for each lane", func(c *ir.Inst) bool { return pointsToLanes(c.Arg(0), c.Type()) })},
	"masked.scatter": {holds("needs a pointer for each lane", func(c *ir.Inst) bool { return pointsToLanes(c.Arg(1), c.Arg(0).Type()) })},

	"memcpy.element.unordered.atomic memmove.element.unordered.atomic memset.element.unordered.atomic": {checkElements},
	"experimental.memset.pattern": {holds("needs a pattern with a size", func(c *ir.Inst) bool { return !c.Arg(1).Type().Is(ir.Unsized) })},
	"lifetime.start lifetime.end": {holds("needs an alloca or poison", func(c *ir.Inst) bool {
		return ir.As(c.Arg(0), ir.Alloca) != nil || ir.Same(c.Arg(0), ir.Poison(c.Arg(0).Type()))
	})},
	"va_start":        {holds("can only stand in a function that takes '...'", func(c *ir.Inst) bool { return callerOf(c).ValueType.Variadic })},
	"stackprotector":  {holds("needs an alloca as its slot", func(c *ir.Inst) bool { return isAlloca(c.Arg(1)) })},
	"init.trampoline": {holds("needs a function as argument 2", func(c *ir.Inst) bool { return isFunction(stripCasts(c.Arg(1))) })},
	"get.dynamic.area.offset": {holds("must return an integer as wide as a pointer to the stack", func(c *ir.Inst) bool {
		return c.Type().IsInt() && fitsAddress(callerOf(c).Module, c.Type(), layoutOf(c).IndexBits(layoutOf(c).AllocaSpace))
	})},
	"threadlocal.address": {holds("needs a global that is thread_local", func(c *ir.Inst) bool {
		g, ok := c.Arg(0).(*ir.Global)
		return ok && slices.ContainsFunc(g.Qualifiers, func(word string) bool { return strings.HasPrefix(word, "thread_local") })
	})},
	"preserve.array.access.index preserve.struct.access.index": {holds("needs elementtype on its pointer", func(c *ir.Inst) bool { return c.Site.Param(0).Has("elementtype") })},
	"experimental.noalias.scope.decl":                          {checkScopeDeclaration},
	"assume":                                                   {checkAssume},

	"gcroot gcread gcwrite": {holds("can only stand in a function with a gc", func(c *ir.Inst) bool { return callerOf(c).GC != "" })},
	"gcroot":                {holds("needs an alloca and a constant", func(c *ir.Inst) bool { return isAlloca(c.Arg(0)) && ir.IsConstant(c.Arg(1)) })},
	"localescape": {holds("takes allocas, and can only stand in the entry block", func(c *ir.Inst) bool {
		return c.Block().Prev() == nil && !slices.ContainsFunc(c.Args(), func(v ir.Value) bool { return !isAlloca(v) && !isNone(v) })
	})},
	"experimental.guard experimental.deoptimize": {holds(`needs a bundle "deopt"`, func(c *ir.Inst) bool { return bundleOperands(c, "deopt") != nil })},
	"experimental.deoptimize":                    {holds("must be followed by a ret of its result", returnsAtOnce)},
}

// invocable are the intrinsics that an invoke can call.
var invocable = strings.Fields(`llvm.donothing llvm.coro.resume llvm.coro.destroy llvm.coro.await.suspend.void
	llvm.coro.await.suspend.bool llvm.coro.await.suspend.handle llvm.experimental.gc.statepoint llvm.experimental.patchpoint
	llvm.experimental.patchpoint.void llvm.seh.scope.begin llvm.seh.scope.end llvm.seh.try.begin llvm.seh.try.end`)

func checkIntrinsic(call *ir.Inst) error {
	callee := call.Callee()
	name := callee.IntrinsicName()
	switch {
	case callee.IsForeignIntrinsic() || callee.HasOldSignature():
		return nil
	case call.Op == ir.Invoke && !slices.Contains(invocable, name), call.Op == ir.CallBr && name != "llvm.amdgcn.kill":
		return fmt.Errorf("%v is an intrinsic that %v cannot call", callee, call.Op)
	case strings.HasPrefix(name, "llvm.experimental.constrained."):
		return checkConstrained(call, name)
	}
	for _, rule := range intrinsicRules[name] {
		if err := rule(call); err != nil {
			return fmt.Errorf("%s %w", name, err)
		}
	}
	return nil
}

// holds makes a rule of a test.
func holds(message string, test func(*ir.Inst) bool) callRule {
	return func(call *ir.Inst) error {
		if !test(call) {
			return errors.New(message)
		}
		return nil
	}
}

func callerOf(call *ir.Inst) *ir.Global     { return call.Block().Function().Global() }
func layoutOf(call *ir.Inst) *ir.DataLayout { return callerOf(call).Module.Layout }
func resultBits(call *ir.Inst) uint64       { return uint64(call.Type().Scalar().Bits) }

// immediate returns an argument that the signature makes a constant.
func immediate(call *ir.Inst, index int) uint64 { return ir.Number(call.Arg(index)).Bits() }

// metadataArg returns an argument that the signature makes metadata.
func metadataArg(call *ir.Inst, index int) ir.Metadata {
	return call.Arg(index).(*ir.MetadataValue).Metadata
}

func textArg(call *ir.Inst, index int) string {
	text, _ := metadataArg(call, index).(ir.MDString)
	return string(text)
}

// isAlloca reports whether a pointer is that of an alloca, or a cast of it.
func isAlloca(v ir.Value) bool {
	if cast, ok := v.(*ir.Inst); ok && cast.Op.IsCast() {
		v = cast.Operand(0)
	}
	return ir.As(v, ir.Alloca) != nil
}

func pointsToLanes(v ir.Value, data *ir.Type) bool {
	return pointers.holds(v.Type()) && ir.SameShape(v.Type(), data)
}

func checkShapes(call *ir.Inst) error {
	if t := call.Site.FuncType; !call.Intrinsic().ShapesAgree(t) || call.Intrinsic() == ir.LLVMPtrmask && !ir.SameShape(t.Elem, t.Fields[1]) {
		return fmt.Errorf("works element by element, which the vectors in %v do not fit", t)
	}
	return nil
}

func checkSubvector(whole, part *ir.Type, start uint64) error {
	length := uint64(part.Len)
	return cmp.Or(require(whole.Elem == part.Elem, "needs vectors of one element type"),
		require(start%length == 0, "needs an index that is a multiple of %d", length),
		require(whole.Scalable != part.Scalable || start < uint64(whole.Len) && start+length <= uint64(whole.Len), "reaches past the end of %v", whole))
}

func checkElements(call *ir.Inst) error {
	size := immediate(call, 3)
	for index, arg := range call.Args()[:2] {
		if isPointer(arg) && uint64(call.Site.Param(index).Number("align")) < size {
			return fmt.Errorf("needs pointers with an align of at least the element's size, %d", size)
		}
	}
	return require(isPowerOfTwo(size), "needs elements whose size is a power of two, not %d", size)
}

func checkScopeDeclaration(call *ir.Inst) error {
	list, _ := metadataArg(call, 0).(*ir.Node)
	if list == nil || len(list.Fields) != 1 {
		return errors.New("needs a list of one scope")
	}
	return checkScopes(list)
}

var (
	roundingModes   = strings.Fields("round.dynamic round.tonearest round.tonearestaway round.downward round.upward round.towardzero")
	exceptionModes  = strings.Fields("fpexcept.ignore fpexcept.maytrap fpexcept.strict")
	floatConditions = strings.Fields("oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une")
)

// checkConstrained checks the strings that end the arguments of a constrained floating-point operation.
func checkConstrained(call *ir.Inst, name string) error {
	choices := exceptionModes
	for index := call.Site.NumArgs - 1; call.Arg(index).Type() == ir.Meta; index-- {
		if !slices.Contains(choices, textArg(call, index)) {
			return fmt.Errorf("argument %d of %s must be %s", index+1, name, either(choices))
		}
		choices = roundingModes
		if strings.Contains(name, ".fcmp") {
			choices = floatConditions
		}
	}
	from, to := call.Arg(0).Type(), call.Type()
	return cmp.Or(require(ir.SameShape(from, to), "%s needs scalars, or vectors of one length", name),
		require(!strings.HasSuffix(name, ".fpext") || from.Scalar().Bits < to.Scalar().Bits, "%s must widen", name),
		require(!strings.HasSuffix(name, ".fptrunc") || from.Scalar().Bits > to.Scalar().Bits, "%s must narrow", name))
}
