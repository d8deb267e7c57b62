// Package pack orders the instructions between branches into clauses and bundles.
//
// It is a list scheduler. It fills bundles for as long as any ALU instruction is
// ready, the longest chain first, so that fetches gather into few clauses. A bundle
// reads before it writes, so an instruction may share one with the last reader of
// its result's channel. isa.Bundle decides what fits.
package pack

import (
	"slices"

	"wavestep/backend/mir"
	"wavestep/backend/r600/internal/isa"
	"wavestep/backend/r600/internal/machine"
)

// unit is the part of the hardware that runs an instruction.
type unit uint8

const (
	aluUnit unit = iota
	fetchUnit
	storeUnit
	controlUnit
)

func unitOf(inst *mir.Inst) unit {
	switch op := inst.Op; {
	case op == machine.Fetch:
		return fetchUnit
	case op == machine.Store || op == machine.MaskedStore:
		return storeUnit
	case isIndexed(inst) || !op.IsPseudo() && !isa.Op(op).Is(isa.SetsPredicate):
		return aluUnit
	}
	return controlUnit
}

func isIndexed(inst *mir.Inst) bool {
	return inst.Op == machine.IndexedLoad || inst.Op == machine.IndexedStore
}

type packer struct {
	f     *machine.Function
	ready [controlUnit][]*task // the most urgent first
	end   mir.Position         // of the region; each instruction moves here in its turn

	slots    int        // that the open ALU clause has used; 0 if none is open
	previous isa.Bundle // its last bundle
}

// Run packs a function whose control flow is nested.
func Run(f *machine.Function) {
	p := &packer{f: f}
	for _, b := range f.Blocks() {
		var region []*mir.Inst
		for _, inst := range slices.Collect(b.Insts()) {
			if unitOf(inst) != controlUnit {
				region = append(region, inst)
				continue
			}
			p.schedule(region, mir.Before(inst))
			region = nil
			if !inst.Op.IsPseudo() {
				// The test that opens an if ends its clause, in a bundle of its own.
				p.makeRoom()
				p.end = mir.After(inst)
				p.finishBundle(isa.Bundle{}.With(p.alu(inst)))
			}
			p.closeClause()
		}
		p.schedule(region, mir.AtEnd(b))
	}
}

func (p *packer) closeClause() { p.slots, p.previous = 0, nil }

// makeRoom starts a clause unless two more bundles fit, since AR.x does not outlive one.
func (p *packer) makeRoom() {
	const largestBundle = isa.NumSlots + isa.MaxLiterals/2
	if p.slots+2*largestBundle > isa.MaxClauseSlots {
		p.closeClause()
	}
}

func (p *packer) schedule(region []*mir.Inst, end mir.Position) {
	p.end = end
	for _, t := range p.dependences(region) {
		if t.blocks == 0 {
			p.enqueue(t)
		}
	}
	for {
		switch {
		case len(p.ready[aluUnit]) > 0:
			p.makeRoom()
			if indexed := p.fillBundle(nil); indexed != nil {
				p.fillBundle(indexed)
			}
		case len(p.ready[fetchUnit]) > 0:
			p.fillFetchClause()
		case len(p.ready[storeUnit]) > 0:
			t := p.take(storeUnit, 0)
			p.closeClause()
			t.inst.Move(p.end)
			p.release(slices.Concat(t.together, t.later))
		default:
			return
		}
	}
}

func (p *packer) enqueue(t *task) {
	queue := &p.ready[unitOf(t.inst)]
	at, _ := slices.BinarySearchFunc(*queue, t, byUrgency)
	*queue = slices.Insert(*queue, at, t)
}

func (p *packer) take(u unit, at int) *task {
	t := p.ready[u][at]
	p.ready[u] = slices.Delete(p.ready[u], at, at+1)
	return t
}

func (p *packer) release(waiting []*task) {
	for _, t := range waiting {
		t.blocks--
		if t.blocks == 0 {
			p.enqueue(t)
		}
	}
}

func (p *packer) fillFetchClause() {
	p.closeClause()
	var members []*task
	for len(members) < isa.MaxFetches && len(p.ready[fetchUnit]) > 0 {
		t := p.take(fetchUnit, 0)
		members = append(members, t)
		p.release(t.together)
	}
	p.f.Step("fetch-clause", members[0].inst.Ref(), func() {
		for i, t := range members {
			content, access := t.inst.Content(), t.inst.Extra.(machine.Access)
			access.Opens = i == 0
			content.Extra = access
			t.inst.Set(content)
			t.inst.Move(p.end)
		}
	}, "no ALU instruction is ready, so a clause takes the fetches that are: %d", len(members))
	for _, t := range members {
		p.release(t.later)
	}
}
