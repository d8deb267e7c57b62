package pack

import (
	"cmp"
	"slices"

	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/machine"
)

// task is an instruction to be scheduled.
type task struct {
	inst   *mir.Inst
	index  int // in the region
	height int // the longest chain of tasks that wait for this one
	blocks int // how many edges still hold it back
	// later must wait until the task's bundle or clause has ended; together may join that too.
	later, together []*task
}

func byUrgency(a, b *task) int {
	return cmp.Or(cmp.Compare(b.height, a.height), cmp.Compare(a.index, b.index))
}

// resource is a channel, or one of the two below.
type resource int

const (
	globalMemory resource = mir.NumRegs + iota
	frame                 // all channels that an index may reach
)

// history is who last wrote a resource, and who has read it since.
type history struct {
	writer  *task
	readers []*task
}

// uses returns the resources that an instruction reads and writes.
func (p *packer) uses(inst *mir.Inst) (reads, writes []resource) {
	of := func(operands []mir.Operand) (resources []resource) {
		for _, o := range operands {
			if o.HasReg() && p.f.Indexed.Has(o.Reg) {
				resources = append(resources, frame)
			} else if o.HasReg() {
				resources = append(resources, resource(o.Reg))
			}
		}
		return resources
	}
	access, _ := inst.Extra.(machine.Access)
	switch {
	case inst.Op == machine.IndexedLoad:
		return append(of(inst.Args()[1:]), frame), of(inst.Defs())
	case inst.Op == machine.IndexedStore:
		return of(inst.Args()[1:]), []resource{frame}
	case unitOf(inst) == storeUnit || access.Volatile:
		return of(inst.Args()), append(of(inst.Defs()), globalMemory)
	case inst.Op == machine.Fetch:
		return append(of(inst.Args()), globalMemory), of(inst.Defs())
	}
	return of(inst.Args()), of(inst.Defs())
}

// dependences returns a region's tasks, with the edges between them.
func (p *packer) dependences(region []*mir.Inst) []*task {
	tasks, histories := make([]*task, len(region)), map[resource]history{}
	for i, inst := range region {
		t := &task{inst: inst, index: i}
		tasks[i] = t
		reads, writes := p.uses(inst)
		for _, r := range slices.Concat(reads, writes) {
			if writer := histories[r].writer; writer != nil {
				writer.later = append(writer.later, t)
				t.blocks++
			}
		}
		for _, r := range writes {
			for _, reader := range histories[r].readers {
				reader.together = append(reader.together, t)
				t.blocks++
			}
			histories[r] = history{writer: t}
		}
		for _, r := range reads {
			if h := histories[r]; h.writer != t {
				histories[r] = history{h.writer, append(h.readers, t)}
			}
		}
	}
	for _, t := range slices.Backward(tasks) {
		for _, next := range t.later {
			t.height = max(t.height, next.height+1)
		}
		for _, next := range t.together {
			t.height = max(t.height, next.height)
		}
	}
	return tasks
}
