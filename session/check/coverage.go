package check

import (
	"cmp"
	"fmt"

	"wavestep/ir"
	"wavestep/ir/trace"
)

// Coverage says how far one function was checked.
type Coverage struct {
	Function *ir.Global
	// Asked is set if the request was for this function, and not only for something that may call it.
	Asked bool
	// Share is the part of its instructions that compared inputs reached, and Unreached the other blocks.
	Share     float64
	Unreached []string
	// Executed is set if its IR counts as compared, and Simulated if its machine code does too.
	Executed, Simulated bool
	// Gap says what could not be compared, and why. It is set unless Executed is.
	Gap string
}

// Complete reports whether all that was asked of the function was compared.
func (c Coverage) Complete() bool { return c.Executed && c.Gap == "" || !c.Executed && !c.Asked }

// leastShare is how much of a function must be reached for it to count as compared.
const leastShare = 0.5

// tally is what a check has done with one function so far.
type tally struct {
	asked bool
	// indirect is set if the function gets no inputs of its own, so that its callers' must reach its blocks.
	indirect bool
	blocks   []*blockTally // those that a path leads to, in the order of the file; nil until it runs
	byID     map[trace.ID]*blockTally
	dropped  string // why some input did not count
	leftOut  string // the first launch, stage or machine code that could not be compared
}

// blockTally counts the inputs that reached a block.
type blockTally struct {
	function *tally
	name     string
	size     int
	// Of the inputs, compared were compared as IR, and kept were kept for the later stages.
	compared, kept int
	simulated      bool
}

// tallyOf returns the tally of a block of the input.
func (c *checker) tallyOf(block *ir.Block) *blockTally {
	t := c.tallies[block.Function().Global().Name]
	if t.blocks == nil {
		t.enrol(block.Function())
	}
	return t.byID[block.ID()]
}

func (c *checker) talliesOf(blocks []*ir.Block) []*blockTally {
	tallies := make([]*blockTally, len(blocks))
	for i, block := range blocks {
		tallies[i] = c.tallyOf(block)
	}
	return tallies
}

func (t *tally) enrol(f *ir.Function) {
	t.byID = map[trace.ID]*blockTally{}
	for todo := []*ir.Block{f.Entry()}; len(todo) > 0; {
		block := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if t.byID[block.ID()] == nil {
			t.byID[block.ID()] = &blockTally{function: t, name: block.String()}
			todo = append(todo, block.Succs()...)
		}
	}
	for block := range f.Blocks() {
		if b := t.byID[block.ID()]; b != nil {
			t.blocks = append(t.blocks, b)
			for range block.Insts() {
				b.size++
			}
		}
	}
}

func (t *tally) drop(why string)     { t.dropped = cmp.Or(t.dropped, why) }
func (t *tally) leaveOut(why string) { t.leftOut = cmp.Or(t.leftOut, why) }

// coverage sums a tally up. Unrun says why a function did not run, if nothing else does.
func (t *tally) coverage(g *ir.Global, unrun string) Coverage {
	c := Coverage{Function: g, Asked: t.asked}
	var all, compared, simulated int
	for _, b := range t.blocks {
		all += b.size
		if b.compared == 0 {
			c.Unreached = append(c.Unreached, b.name)
		} else {
			compared += b.size
		}
		if b.simulated {
			simulated += b.size
		}
	}
	if compared == 0 {
		c.Unreached, c.Gap = nil, cmp.Or(t.dropped, t.leftOut, unrun)
		return c
	}
	c.Share = float64(compared) / float64(all)
	if c.Share < leastShare {
		c.Gap = "the inputs that were compared reach under half of it"
		if why := cmp.Or(t.dropped, t.leftOut); why != "" {
			c.Gap += "; " + why
		}
		return c
	}
	c.Executed, c.Simulated, c.Gap = true, float64(simulated) >= leastShare*float64(all), t.leftOut
	return c
}

// attempt is an input at a later stage than the IR passes: one of LLVM's, or the machine code.
type attempt struct {
	*subject
	input
	unsure string // why the comparison says nothing, or "" if it agreed
}

// account notes what some attempts at one stage leave out: each launch of the user's that could not
// be compared, and each block that only such inputs reach. It returns the blocks that were compared.
func account(attempts []attempt, stage string) map[*blockTally]bool {
	agreed := map[*blockTally]bool{}
	for _, a := range attempts {
		for _, b := range a.reached {
			if a.unsure == "" {
				agreed[b] = true
			}
		}
	}
	for _, a := range attempts {
		if a.unsure == "" {
			continue
		}
		why := fmt.Sprintf("%s was not compared: %s", stage, firstLine(a.unsure))
		if a.number > 0 {
			a.tally.leaveOut(fmt.Sprintf("launch %d: %s", a.number, why))
		}
		for _, b := range a.reached {
			if !agreed[b] {
				b.function.leaveOut(why)
			}
		}
	}
	return agreed
}

func accountMachineCode(attempts []attempt) {
	for b := range account(attempts, "the machine code") {
		b.simulated = true
	}
}
