package trace

// Kind classifies an event. Its String is the name that users and scripts see.
type Kind uint8

// The kinds of event; [Kind.Meaning] describes each.
const (
	PassBegin Kind = iota
	PassEnd
	Visit
	Rewrite
	Decline
	Insert
	Replace
	Erase
	DeadAdd
	DeadSkip
	DeadSweep
	MemDepQuery
	AliasQuery
	DomQuery
	BitsQuery
	UniformQuery
	Select
	Spill
	Reload
	Assign
	Pressure
	FrameObject
	FrameSave
	FrameRestore
	PhiInsert
	Wait
	Remark
	Failure
)

var kinds = [...]struct{ name, meaning string }{
	PassBegin:    {"pass.begin", "a pass or machine stage starts"},
	PassEnd:      {"pass.end", "a pass or machine stage ends"},
	Visit:        {"visit", "the pass arrives at an instruction"},
	Rewrite:      {"rewrite", "a rule fires"},
	Decline:      {"decline", "a rule nearly applies"},
	Insert:       {"insert", "an instruction or block is added"},
	Replace:      {"replace", "uses move to another value, or an instruction changes"},
	Erase:        {"erase", "an instruction or block is removed"},
	DeadAdd:      {"dead.add", "a value joins DeadVals"},
	DeadSkip:     {"dead.skip", "the walk passes over a value in DeadVals"},
	DeadSweep:    {"dead.sweep", "the final sweep takes a value"},
	MemDepQuery:  {"memdep.query", "a memory dependence query and its answer"},
	AliasQuery:   {"alias.query", "one instruction that a dependence query looked at"},
	DomQuery:     {"dom.query", "a dominance answer that a decision used"},
	BitsQuery:    {"bits.query", "known bits or floating-point classes that a decision used"},
	UniformQuery: {"uniform.query", "a uniformity answer that a decision used"},
	Select:       {"select", "machine instructions are chosen for an IR instruction"},
	Spill:        {"spill", "a value leaves its register"},
	Reload:       {"reload", "a spilled value returns to a register"},
	Assign:       {"assign", "a value gets its register"},
	Pressure:     {"pressure", "register pressure reaches a new peak"},
	FrameObject:  {"frame.object", "an object gets its place in the frame"},
	FrameSave:    {"frame.save", "a register is saved on entry"},
	FrameRestore: {"frame.restore", "a saved register is restored"},
	PhiInsert:    {"phi.insert", "a phi is placed"},
	Wait:         {"wait", "a wait or hazard padding is inserted"},
	Remark:       {"remark", "LLVM makes an optimisation remark"},
	Failure:      {"error", "the pass cannot go on"},
}

func (k Kind) String() string { return kinds[k].name }

// Meaning says when an event of this kind happens.
func (k Kind) Meaning() string { return kinds[k].meaning }

// Kinds lists every kind.
func Kinds() []Kind {
	all := make([]Kind, len(kinds))
	for i := range all {
		all[i] = Kind(i)
	}
	return all
}
