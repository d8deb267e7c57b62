package isa

import (
	"math"
	"slices"
	"strings"
)

// kernelParser reads the control-flow program of a kernel and then its clauses.
type kernelParser struct {
	*scanner
	*Kernel
	start     int         // the offset of the kernel's label
	announced []announced // by place in the program
	owners    map[int]int // the place in the program that runs the clause at each address
	address   int         // of the next instruction
	clause    *Control    // the one being read
	open      openBundle
}

// announced is what a control-flow instruction says of its clause.
type announced struct {
	offset      int // in the text
	slots, read int
}

func newKernelParser(s *scanner, name string, config []int) *kernelParser {
	k := &kernelParser{scanner: s, Kernel: &Kernel{Name: name}, start: s.offset(), owners: map[int]int{}}
	for pair := range slices.Chunk(config, 2) {
		if len(pair) == 2 && pair[0] == resourcesRegister {
			k.Registers, k.Stack = min(pair[1]&0xff, NumRegisters), pair[1]>>8&MaxStack
		}
	}
	if k.Registers == 0 {
		k.fail("no %s section before %s gives it registers", configSection, name)
	}
	// The IDs arrive whatever the kernel asks for.
	k.Registers = max(k.Registers, GroupIDRegister+1)
	return k
}

func (k *kernelParser) statement() {
	before := k.address
	switch {
	case k.Accept(ALUHeading):
		k.openClause(ControlOp.IsALU)
		return
	case k.Accept(fetchHeading):
		k.openClause(func(op ControlOp) bool { return op == RunFetches })
		return
	case k.clause == nil:
		k.control()
		k.address++
		return
	case k.clause.Op == RunFetches:
		k.fetch()
		k.address += fetchSlots
	case strings.ContainsRune(digits+"-@", rune(k.Rest()[0])):
		k.literals()
		k.address++
	default:
		k.alu()
		k.address++
	}
	k.announced[k.open.owner].read += k.address - before
}

func (k *kernelParser) openClause(fits func(ControlOp) bool) {
	k.closeBundle()
	address := k.number(0, math.MaxInt32)
	owner, ok := k.owners[address]
	switch {
	case address != k.address:
		k.fail("the clause lies at %d", k.address)
	case !ok || !fits(k.Program[owner].Op):
		k.fail("no instruction runs such a clause at %d", address)
	case k.Program[owner].Op == RunFetches && address%fetchSlots != 0:
		k.fail("a fetch clause must start at an even address")
	}
	k.expect(":")
	k.clause, k.open.owner = &k.Program[owner], owner
}

func (k *kernelParser) control() {
	c, said := Control{Origin: k.line}, announced{offset: k.offset()}
	name := k.name()
	if strings.HasPrefix(name, "MEM_RAT") {
		name += " " + k.name()
	}
	op := slices.Index(controlNames[:], name)
	if op < 0 {
		k.failAt(said.offset, "unknown or unsupported control-flow instruction %q", name)
	}
	c.Op = ControlOp(op)
	switch c.Op {
	case RunALU, PushBeforeALU, PopAfterALU:
		said.slots = k.number(0, MaxClauseSlots-1) + 1
		k.expect(",")
		k.owners[k.target()] = len(k.Program)
		c.Locks = [2]Lock{k.lock("KC0"), k.lock("KC1")}
	case RunFetches:
		said.slots = fetchSlots * (k.number(0, MaxFetches-1) + 1)
		k.owners[k.target()] = len(k.Program)
	case Store, MaskedStore:
		k.store(&c)
	case Push, Jump, Else, Pop:
		c.Target = k.target()
		k.expect("POP:")
		c.Pops = k.number(0, 7)
	case LoopStart, LoopBreak, LoopEnd:
		c.Target = k.target()
	case End, Pad:
	}
	k.Program, k.announced = append(k.Program, c), append(k.announced, said)
}

func (k *kernelParser) target() int {
	k.expect("@")
	return k.number(0, math.MaxInt32)
}

func (k *kernelParser) lock(name string) (l Lock) {
	const constants = 4096 // in a buffer
	k.expect(",", name, "[")
	if k.Accept("CB0:") {
		l.From = k.number(0, constants)
		k.expect("-")
		l.To = k.number(int64(l.From), int64(l.From+LockedWords/Channels))
	}
	k.expect("]")
	return l
}

// register consumes "T7", which the kernel must have asked for.
func (k *kernelParser) register() int {
	k.expect("T")
	at, index := k.offset(), k.number(0, NumRegisters-1)
	if index >= k.Registers {
		k.failAt(at, "T%d is beyond the %d registers that the kernel asks for", index, k.Registers)
	}
	return index
}

func (k *kernelParser) store(c *Control) {
	c.Data = T(k.register(), 0)
	channel := 0
	if c.Op == MaskedStore {
		k.expect(".XW")
	} else {
		channel, c.Words = k.channels()
	}
	k.expect(",")
	c.Index = k.channelOf(k.register())
	if channel != 0 || c.Index.Channel() != 0 {
		k.fail("a store takes its data and its address from channel X on")
	}
	if c.Op == Store {
		k.expect(",")
		c.EndsProgram = k.number(0, 1) == 1
	}
}

var fetchBytes = map[string]int{"VTX_READ_8": 1, "VTX_READ_16": 2, "VTX_READ_32": 4, "VTX_READ_64": 8, "VTX_READ_128": 16}

func (k *kernelParser) fetch() {
	at, name := k.offset(), k.name()
	f := Fetch{Bytes: fetchBytes[name], Origin: k.line}
	if f.Bytes == 0 {
		k.failAt(at, "unknown or unsupported fetch instruction %q", name)
	}
	index := k.register()
	channel, count := k.channels()
	f.Result = T(index, channel)
	if count != f.Words() {
		k.fail("%s fills %d channels", name, f.Words())
	}
	k.expect(",")
	f.Address = k.channelOf(k.register())
	k.expect(",")
	f.Offset = uint16(k.number(0, math.MaxUint16))
	k.expect(",", "#")
	f.Buffer = Buffer(k.number(0, int64(ParameterBuffer)))
	k.clause.Fetches = append(k.clause.Fetches, f)
}

func (k *kernelParser) finish() {
	k.closeBundle()
	for i, said := range k.announced {
		if said.read != said.slots {
			k.failAt(said.offset, "the instruction announces a clause of %d slots, but %d are there", said.slots, said.read)
		}
		if target := k.Program[i].Target; target >= len(k.Program) {
			k.failAt(said.offset, "the target @%d is outside the control-flow program", target)
		}
	}
	if !slices.ContainsFunc(k.Program, func(c Control) bool { return c.Op == End }) {
		k.failAt(k.start, "%s has no %v", k.Name, End)
	}
}
