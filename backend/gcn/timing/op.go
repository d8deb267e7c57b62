package timing

import (
	"wavestep/backend/gcn/isa"
	"wavestep/ir/launch"
	"wavestep/ir/target"
)

// op is what the model needs of an instruction. It never changes.
type op struct {
	isa.Cost
	index int
	role  role
	// reads and writes are empty unless the CPU is interlocked. Counters cover what memory writes.
	reads, writes []isa.Reg
	// limits are the counts to which counters must have fallen before it issues.
	limits []limit
	// announces has a bit for each later instruction that an s_delay_alu holds back, from the next on.
	announces uint8
	// stallsInPipe: unless it is announced, it waits for its operands in the pipe, where it blocks other waves.
	stallsInPipe bool

	queues isa.Queues
	access isa.AccessKind
	// bytes is what the whole wave moves. A coherent access goes past the nearest cache.
	bytes    int
	coherent bool
	// cause is the stall of those who wait for it.
	cause launch.StallCause
}

type role uint8

const (
	plain role = iota
	accesses
	meets // the rest of its group, at a barrier
	ends
)

type limit struct {
	counter isa.Counter
	count   int
}

func newOp(in *isa.Inst, index int) op {
	o := op{Cost: in.Cost(), index: index, queues: in.Queues()}
	counts, _ := in.Wait()
	switch {
	case in.Op == isa.SEndpgm, in.Op == isa.SEndpgmSaved:
		o.role, counts = ends, isa.Wait{}
	case in.Op == isa.SBarrier, in.Op == isa.SBarrierWait:
		o.role = meets
	case in.Op == isa.SDelayAlu:
		skip := in.Src[0].Value >> 4 & 7
		o.announces = 1 | 1<<skip
	case o.queues != 0:
		o.describeAccess(in)
	}
	for q := range isa.NumQueues {
		if c := in.Set.CounterOf(q); o.queues.Has(q) {
			counts[c] = in.Set.Counter(c).Max - 1 // a full counter stalls the wave
		}
	}
	for c, count := range counts {
		if count != isa.NoLimit {
			o.limits = append(o.limits, limit{isa.Counter(c), int(count)})
		}
	}
	if in.Set.Costs().Interlocked {
		o.addRegisters(in)
		o.stallsInPipe = in.Info().Format.IsVALU() && in.Set.Has(isa.SDelayAlu)
	}
	return o
}

func (o *op) describeAccess(in *isa.Inst) {
	info := in.Info()
	o.role, o.access = accesses, info.Access.Kind
	o.bytes = max(int(info.Access.Bytes), 4) * in.Set.WaveSize
	if info.Access.Stride != 0 {
		o.bytes *= 2
	}
	switch {
	case info.Format == isa.DS:
		o.cause = launch.OnLDS
	case info.Format.IsVMEM():
		o.cause = launch.OnVectorMemory
	default:
		o.cause = launch.OnScalarMemory
	}
	switch cpu := in.Set.CPU; {
	case o.access == isa.Atomic:
		o.coherent = true
	case cpu.Generation >= target.GFX12:
		o.coherent = in.Mods.Scope != isa.ScopeCU
	case cpu.Has(target.AccRegisters|target.FlatScratch) && info.Format != isa.SMEM: // where GLC is sc0, the scope of a group
		o.coherent = in.Mods.SC1
	default:
		o.coherent = in.Mods.GLC
	}
}

var implicitRegisters = [...]struct {
	with isa.Implicit
	reg  isa.Reg
}{{isa.WithSCC, isa.SCC}, {isa.WithVCC, isa.VCC}, {isa.WithExec, isa.Exec}, {isa.WithM0, isa.M0}}

func (o *op) addRegisters(in *isa.Inst) {
	info := in.Info()
	o.reads = appendRegisters(o.reads, in.Srcs())
	if info.Is(isa.ReadsDst) {
		o.reads = appendRegisters(o.reads, in.Dst[:1])
	}
	if o.role != accesses {
		o.writes = appendRegisters(o.writes, in.Dst[:])
	}
	for _, implicit := range implicitRegisters {
		if info.Reads&implicit.with != 0 {
			o.reads = append(o.reads, implicit.reg)
		}
		if info.Writes&implicit.with != 0 {
			o.writes = append(o.writes, implicit.reg)
		}
	}
	if in.Y != nil {
		o.addRegisters(in.Y)
	}
}

func appendRegisters(list []isa.Reg, operands []isa.Operand) []isa.Reg {
	for i := range operands {
		if o := &operands[i]; o.Kind == isa.Register && o.Reg != isa.Null {
			for r := range isa.Reg(o.Size) {
				list = append(list, o.Reg+r)
			}
		}
	}
	return list
}
