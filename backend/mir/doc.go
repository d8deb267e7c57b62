// Package mir is the machine IR that both back ends work on. It is in SSA form
// until registers are allocated, and every change to it is journaled, as in ir.
//
// # Banks and graphs
//
// A value's [Class] says how many registers it takes, and of which [Bank].
//
// A function has two graphs over the same blocks. The lane graph is the path of one
// work-item. The wave graph is the path of the program counter, which visits both
// sides of a divergent branch. Selection makes the lane graph, and until a stage
// derives the wave graph from it, it stands for both.
//
// [GraphOf] says which graph a bank's values follow: where they are live, and
// which edges their phis have. Vector and accumulator values follow the lane graph,
// so the two sides of a branch may use the same register, each in its own lanes.
// Scalar values follow the wave graph. Blocks that only steer the wave are off
// the lane graph: see [Block.WaveOnly].
//
// # Memory
//
// An instruction that accesses or orders memory says so in its [Memory]. Stages
// ask that, and neither the opcode nor the IR that the instruction came from.
package mir
