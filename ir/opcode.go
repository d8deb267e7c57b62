package ir

// Opcode says what an instruction does.
type Opcode uint8

// The opcodes, each with its operands.
const (
	NoOpcode Opcode = iota

	// Terminators.
	Ret         // [value]
	Br          // target; or condition, then, else
	Switch      // value, default, then a constant and a target for each case
	IndirectBr  // address, targets...
	Invoke      // callee, arguments..., bundle operands..., normal, unwind
	CallBr      // callee, arguments..., bundle operands..., fallthrough, indirect...
	Resume      // value
	CatchSwitch // parent, handlers..., [unwind, with UnwindsToBlock]
	CatchRet    // pad, target
	CleanupRet  // pad, [unwind]
	Unreachable

	// Binary operators: left, right.
	Add
	Sub
	Mul
	UDiv
	SDiv
	URem
	SRem
	Shl
	LShr
	AShr
	And
	Or
	Xor
	FAdd
	FSub
	FMul
	FDiv
	FRem

	// Casts: value.
	Trunc
	ZExt
	SExt
	FPTrunc
	FPExt
	FPToUI
	FPToSI
	UIToFP
	SIToFP
	PtrToInt
	PtrToAddr
	IntToPtr
	BitCast
	AddrSpaceCast

	// Memory.
	Alloca        // [count]
	Load          // pointer
	Store         // value, pointer
	GetElementPtr // pointer, indexes...
	Fence
	CmpXchg   // pointer, expected, new
	AtomicRMW // pointer, value

	// Others.
	FNeg           // value
	ICmp           // left, right
	FCmp           // left, right
	Phi            // one value for each of Inst.Incoming
	Select         // condition, then, else
	Freeze         // value
	Call           // callee, arguments..., bundle operands...
	VAArg          // list
	ExtractElement // vector, index
	InsertElement  // vector, element, index
	ShuffleVector  // left, right, mask
	ExtractValue   // aggregate
	InsertValue    // aggregate, member
	LandingPad     // clauses...; one of array type is a filter
	CatchPad       // parent, arguments...
	CleanupPad     // parent, arguments...
)

var opcodeNames = [...]string{
	Ret: "ret", Br: "br", Switch: "switch", IndirectBr: "indirectbr", Invoke: "invoke",
	CallBr: "callbr", Resume: "resume", CatchSwitch: "catchswitch", CatchRet: "catchret", CleanupRet: "cleanupret",
	Unreachable: "unreachable",
	Add:         "add", Sub: "sub", Mul: "mul", UDiv: "udiv", SDiv: "sdiv",
	URem: "urem", SRem: "srem", Shl: "shl", LShr: "lshr", AShr: "ashr",
	And: "and", Or: "or", Xor: "xor", FAdd: "fadd", FSub: "fsub",
	FMul: "fmul", FDiv: "fdiv", FRem: "frem",
	Trunc: "trunc", ZExt: "zext", SExt: "sext", FPTrunc: "fptrunc", FPExt: "fpext",
	FPToUI: "fptoui", FPToSI: "fptosi", UIToFP: "uitofp", SIToFP: "sitofp", PtrToInt: "ptrtoint",
	PtrToAddr: "ptrtoaddr", IntToPtr: "inttoptr", BitCast: "bitcast", AddrSpaceCast: "addrspacecast",
	Alloca: "alloca", Load: "load", Store: "store", GetElementPtr: "getelementptr", Fence: "fence",
	CmpXchg: "cmpxchg", AtomicRMW: "atomicrmw",
	FNeg: "fneg", ICmp: "icmp", FCmp: "fcmp", Phi: "phi", Select: "select",
	Freeze: "freeze", Call: "call", VAArg: "va_arg", ExtractElement: "extractelement", InsertElement: "insertelement",
	ShuffleVector: "shufflevector", ExtractValue: "extractvalue", InsertValue: "insertvalue", LandingPad: "landingpad", CatchPad: "catchpad",
	CleanupPad: "cleanuppad",
}

func (op Opcode) String() string { return opcodeNames[op] }

// IsTerminator reports whether the opcode ends a block.
func (op Opcode) IsTerminator() bool { return Ret <= op && op <= Unreachable }

// IsBinary reports whether the opcode is an integer or floating-point binary operator.
func (op Opcode) IsBinary() bool { return Add <= op && op <= FRem }

// IsCast reports whether the opcode is a cast.
func (op Opcode) IsCast() bool { return Trunc <= op && op <= AddrSpaceCast }

// IsCall reports whether the opcode is call, invoke or callbr.
func (op Opcode) IsCall() bool { return op == Call || op == Invoke || op == CallBr }

// IsPad reports whether the opcode must be the first in its block after the phis.
func (op Opcode) IsPad() bool {
	return op == LandingPad || op == CatchPad || op == CleanupPad || op == CatchSwitch
}

// Extension returns the cast that widens a signed or an unsigned integer.
func Extension(signed bool) Opcode {
	if signed {
		return SExt
	}
	return ZExt
}
