// Package legalize rewrites any valid IR into the small part of IR that selection
// has instructions for. Its stages edit the function in place, on its timeline.
//
// # Legal IR
//
// Values have the types i1, i32, i64, half, float, double, and pointers of 32 or
// 64 bits. Other types remain only in these places:
//
//   - i8 and i16 are loaded and stored, with a zext or sext to i32 after and a
//     trunc from i32 before. i16 is also bitcast to and from half and bfloat.
//   - bfloat is only moved: by loads, stores, phis, selects and calls.
//   - <N x i32> is loaded and stored, for N up to 4, and loaded from the constant
//     space for N of 8 and 16. A 64-bit scalar is bitcast to and from <2 x i32>.
//   - Two lanes of i16, half, bfloat or float stay together in an operation that
//     the CPU has a packed instruction for.
//   - A vector of an even number of 16-bit elements is bitcast to and from its dwords.
//   - Pointers into buffers keep their 128 bits or more. A phi or a select of a
//     fat pointer is one of its resource and one of its offset.
//   - The arguments of a function that is no kernel, and the operands and results
//     of calls, inline assembly, ret and cmpxchg, keep their types. They are taken
//     apart and put together by extractelement, insertelement, extractvalue and
//     insertvalue at constant indexes, by zext, sext and trunc for an integer
//     narrower than 64 bits, and by a bitcast with <N x i32> for a wider one.
//
// Phis, selects and all other arithmetic are scalar, but for the phi through which
// [Structure] takes such a vector out of a loop. An operand is never a constant
// expression. A getelementptr counts in i8 and has one index, as wide as its
// pointer; the constant part of an address is a getelementptr of its own, outermost.
// A kernel reads its arguments through llvm.amdgcn.kernarg.segment.ptr. An access
// of less than its own alignment may remain in the global, constant and flat
// spaces; elsewhere it is aligned to its size, or to 4 if that is less.
//
// Gone are: integer division and remainder, frem, conversions between i64 and
// floats, fptrunc from double to half, atomicrmw operations that the hardware
// lacks, and every llvm.* intrinsic but these:
//
//   - on i32: abs, smin, smax, umin, umax, ctpop, ctlz, cttz, bswap, bitreverse,
//     fshl, fshr, and saturating addition and subtraction;
//   - on floats: fabs, copysign, fma, fmuladd, floor, ceil, trunc, rint, minnum,
//     maxnum, minimumnum, maximumnum, canonicalize, is.fpclass, and ldexp by an i32;
//   - those of the target, those of the stack, traps and counters, and those that
//     nothing knows, for selection to refuse.
//
// A shader's one llvm.amdgcn.kill stands before its return and has the lanes that
// live. It calls llvm.amdgcn.ps.live only if it needs helper lanes, and then at its start.
//
// The only terminators are br and, in the last block, one ret. Every block is
// reachable and follows its dominator. The graph is reducible and has no critical
// edge. A loop has a preheader, one latch, and one exit block; the latch and each
// edge to the exit are blocks with one successor; and the phis of the exit block
// carry every value that leaves the loop.
package legalize
