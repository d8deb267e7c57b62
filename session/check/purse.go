package check

import (
	"math"
	"slices"

	"wavestep/ir"
)

// A function in the middle, with both callers and callees, pays for its blind inputs from a purse
// to which each function adds by its size. Otherwise a chain of calls would take quadratic time.
// While the purse is empty such a function waits: its callers' inputs may well cover it.
const (
	firstPurse       = 400_000
	pursePerFunction = 1_000
	pursePerInst     = mostInputs
)

// searchAll gives each function that was asked for inputs of its own. Callees come first in the list.
func (c *checker) searchAll(functions []*ir.Global) (*Finding, error) {
	hasCallers, hasCallees := map[*ir.Global]bool{}, map[*ir.Global]bool{}
	for _, g := range functions {
		for _, callee := range g.Mentions() {
			hasCallers[callee] = true
			hasCallees[g] = hasCallees[g] || callee.Source != nil
		}
	}
	purse, waiting := firstPurse, []*subject(nil)
	for _, g := range functions {
		if t := c.tallies[g.Name]; !t.asked || t.indirect {
			continue
		}
		s, err := c.newSubject(g)
		if err != nil {
			return nil, err
		}
		purse += pursePerFunction
		for range s.body.Insts() {
			purse += pursePerInst
		}
		budget, pays := math.MaxInt, hasCallers[g] && hasCallees[g]
		if pays {
			budget = purse
		}
		if budget <= 0 {
			waiting = append(waiting, s)
			continue
		}
		x := s.search(budget)
		if x.ended() {
			return x.finding, x.err
		}
		if pays {
			purse -= x.blindWork
		}
	}
	for _, s := range slices.Backward(waiting) {
		if s.tally.coverage(s.global, "").Share < 1 {
			if x := s.search(blindWork); x.ended() {
				return x.finding, x.err
			}
		}
	}
	return nil, nil
}
