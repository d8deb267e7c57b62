// Package machine is what the stages of the GCN back end agree on: how GCN code
// looks in machine IR, and what each stage may expect of the one before.
//
// # Instructions
//
// A real instruction has the opcode of its row in isa, and that row's results and
// arguments in order. One whose result is also read (v_mac, v_writelane, d16
// loads, DPP) has the old value as a further, last argument, which shares the
// result's register, as do a matrix product's addend and a buffer atomic's data. An
// exchange has its first argument's new value as a further result. Operands are legal for the opcode's widest encoding, or for
// its short one where only that takes a literal; the encoding is chosen last.
// An image's address may go on in further arguments, before such an old value.
// A value narrower than 32 bits has a whole register.
//
// EXEC, SCC, M0, the scratch descriptor and the stack and frame pointers are
// never allocated. SCC is implicit, as in the hardware: its reader follows its
// writer in the same block, and whatever a later stage puts in between preserves
// it. VCC is an ordinary pair of SGPRs that short encodings prefer.
//
// # Control flow
//
// Selection leaves only the lane graph, with no critical edge. Each block ends in
// [mir.Jump], [BranchSCC], [BranchLanes], [Return] or [TailCall], and only the
// last block returns. A loop has one preheader, one latch and one exit block,
// whose phis carry every value that leaves the loop. Values must keep going
// through those phis, even where a phi has one argument: lanes leave at different
// times, and a scalar holds only what the last of them saw.
//
// The exec stage adds the wave graph, also without critical edges, and orders the
// blocks so that every edge but a latch's leads forward and each loop is
// contiguous. From then on BranchLanes and [MaskPhi] are gone, scalar phis follow
// the wave graph, and blocks end in [BranchNoLanes] too. Only wave-only blocks
// write EXEC, so code may be added anywhere in a block of the lane graph and
// runs for exactly its lanes. A short block may run with no lane at all.
//
// # Private memory
//
// [Scratch] says how the target reaches private memory. An access of a frame object has
// its [mir.Address] as the base; the frame stage turns that into a register and an immediate.
package machine

import "wavestep/backend/mir"

// The pseudo-instructions of GCN. A branch goes to its block's first successor if
// its condition holds, and to the second otherwise.
const (
	// MaskPhi is a phi of lane masks: each lane takes its bit from the edge it came by.
	MaskPhi = mir.FirstTargetPseudo + iota
	// BranchSCC tests SCC.
	BranchSCC
	// BranchLanes sends each lane its own way, by its bit in the one argument.
	BranchLanes
	// BranchNoLanes tests whether EXEC is empty.
	BranchNoLanes
	// Return ends a kernel, or returns with its arguments fixed to the result
	// registers. The return address is the frame stage's concern.
	Return
	// Call calls its first argument, an address in SGPRs. Its other arguments and
	// its results are fixed to registers. Its Extra is a *[Callee].
	Call
	// TailCall is a Call and a Return in one.
	TailCall
	// InlineAsm is assembly text. Its Extra is an *[Asm].
	InlineAsm
	// FrameAddress gives the private address of its argument, a place in a frame object.
	FrameAddress
	// Spill stores its first argument in the spill slot that the second points at.
	Spill
	// Reload defines a spilled temp anew, from the slot that its argument points at.
	Reload
	// SymbolAddress gives the address of its argument, a [mir.Symbol] whose relocation
	// is "rel32", or with "gotpcrel32" that of the symbol's entry in the global offset
	// table. It stands for s_getpc_b64 and two additions, so it writes SCC.
	SymbolAddress
	// WholeWave is a vector instruction that runs in all lanes, active or not. Its Extra is a *[Wrapped].
	WholeWave
	// SchedBarrier is a point that scheduling and pairing move nothing across, but for what its
	// argument, the mask of llvm.amdgcn.sched.barrier, lets through. The stage that adds waits erases it.
	SchedBarrier
)

var pseudoNames = [...]string{
	"mask_phi", "branch_scc", "branch_lanes", "branch_no_lanes", "return", "call", "tail_call", "inline_asm", "frame_address",
	"spill", "reload", "symbol_address", "whole_wave", "sched_barrier",
}
